// What a conversation has read, in words for an approver. No decision rests on these.
import { parseUrl } from '../../../utility/gate/policy/url.ts';
import { HTTP_FETCH } from '../../../utility/hdbTerms.ts';
import { oneLine, shorten } from '../../../utility/text.ts';
import { valueAt } from '../../../utility/values.ts';
import { REGISTRY } from '../../tools/registryTable.ts';
import { resultOf, succeeded } from '../../tools/toolResult.ts';
import type { Message } from '../rows.ts';
import type { ToolCall } from '../../model/message.ts';

const MAX_NAME_LENGTH = 300;

/** Where the answer came from, ahead of any server that redirected there, whose name the model chose. */
function originsOf(message: Message, url: unknown): string {
	const origins = [valueAt(resultOf(message), ['finalUrl']), url].flatMap((each) => parseUrl(each)?.origin ?? []);
	return [...new Set(origins)].join(', by way of ');
}

/** It names only what exists: the arguments of a call that failed are the model's own text. */
function nameOf(message: Message, call: ToolCall | undefined): string {
	if (!call) return 'a confidential prompt';
	// Only a tool that ran gives a label.
	if (!succeeded(message)) return message.confidential ? `${call.name} (an error)` : 'a call that failed';
	const [database, table, url] = ['database', 'table', 'url'].map((key) => valueAt(call.arguments, [key]));
	const names = Object.hasOwn(REGISTRY, call.name) ? [database, table].filter((name) => typeof name === 'string') : [];
	const source = call.name === HTTP_FETCH && !message.kept ? originsOf(message, url) : names.join('.');
	return oneLine(shorten(source ? `${call.name} (${source})` : call.name, MAX_NAME_LENGTH));
}

export class ReadNames {
	readonly #fetched = new Set<string>();
	readonly #others = new Set<string>();

	add(message: Message, call: ToolCall | undefined): void {
		(call?.name === HTTP_FETCH ? this.#fetched : this.#others).add(nameOf(message, call));
	}

	/** Fetches come last, since a model can reach one server by many names. */
	list(): string[] {
		return [...this.#others, ...this.#fetched];
	}
}
