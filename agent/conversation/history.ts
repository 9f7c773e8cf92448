import type { Conversation, Label } from '../../utility/fetch/context.ts';
import { HTTP_FETCH } from '../../utility/hdbTerms.ts';
import { typedUrls, wireKey } from '../../utility/gate/policy/typedUrls.ts';
import { oneLine, shorten } from '../../utility/text.ts';
import { valueAt } from '../../utility/values.ts';
import type { Approval, Message, ToolCall } from '../types.ts';

interface Stored {
	messages: readonly Message[];
	approvals: readonly Approval[];
}

/** How often a server is asked is a signal too. */
const MAX_USES_OF_A_URL = 3;
const MAX_USES_IN_ALL = 30;

const urlsByPrompt = new WeakMap<Message, ReadonlySet<string>>();

function urlsIn(prompt: Message): ReadonlySet<string> {
	const urls = urlsByPrompt.get(prompt) ?? new Set(typedUrls(prompt.content));
	urlsByPrompt.set(prompt, urls);
	return urls;
}

function urlOf(call: ToolCall | undefined): URL | null {
	const url = call?.name === HTTP_FETCH && valueAt(call.arguments, ['url']);
	return typeof url === 'string' ? URL.parse(url.trim()) : null;
}

/** Each message, and for a result its call. They pair by position, since a model may repeat an id. */
function* withCalls(messages: readonly Message[]): Generator<[Message, ToolCall | undefined]> {
	let calls: readonly ToolCall[] = [];
	let answered = 0;
	for (const message of messages) {
		if (message.role !== 'tool') [calls, answered] = [message.toolCalls ?? [], 0];
		yield [message, message.role === 'tool' ? calls[answered++] : undefined];
	}
}

function nameOfRead({ role }: Message, call: ToolCall | undefined): string {
	if (role === 'user') return 'a confidential prompt';
	const table = ['database', 'table']
		.map((key) => valueAt(call?.arguments, [key]))
		.filter((part) => typeof part === 'string');
	const source = urlOf(call)?.origin ?? table.join('.');
	return oneLine(shorten(`${call?.name ?? 'a tool'}${source && ` (${source})`}`, 120));
}

/** What the stored messages say about the first open call. Nothing is kept elsewhere, so it holds across a restart. */
export class History implements Conversation {
	readonly #stored: Stored;
	#read: readonly string[] | undefined;

	constructor(stored: Stored) {
		this.#stored = stored;
	}

	/** The calls of one reply were all written before any of them ran, so their results do not count for each other. */
	get read(): readonly string[] {
		if (this.#read) return this.#read;
		const { messages } = this.#stored;
		const reply = messages.findLastIndex(({ role }) => role === 'assistant');
		const read = new Set<string>();
		for (const [message, call] of withCalls(messages.slice(0, reply))) {
			if (message.role === 'tool' ? message.confidential !== false : message.confidential)
				read.add(nameOfRead(message, call));
		}
		return (this.#read = [...read]);
	}

	get trusted(): ReadonlyMap<string, string | undefined> {
		const trusting = this.#stored.approvals.filter(({ approved, trustHost }) => approved && trustHost);
		return new Map(trusting.map(({ host = '', resolvedBy }) => [host, resolvedBy]));
	}

	get calls(): number {
		let calls = 0;
		for (const [, call] of withCalls(this.#stored.messages)) {
			const offset = valueAt(call?.arguments, ['offset']);
			const laterPage = (typeof offset === 'number' || typeof offset === 'string') && Number(offset) > 0;
			if (call?.name === HTTP_FETCH && !laterPage) calls++;
		}
		return calls;
	}

	frees(url: string): 'typed_url' | undefined {
		const { messages } = this.#stored;
		if (!this.#isTyped(url)) return undefined;
		const used = messages.flatMap(({ typedUrl }) => typedUrl ?? []);
		const left = used.length < MAX_USES_IN_ALL && used.filter((each) => each === url).length < MAX_USES_OF_A_URL;
		return left ? 'typed_url' : undefined;
	}

	/** The free use that a call may have spent, when it was cut off before its label could say so. */
	possibleUse(call: ToolCall): Pick<Label, 'typedUrl'> {
		const url = urlOf(call);
		return url && this.read.length > 0 && this.#isTyped(wireKey(url)) ? { typedUrl: wireKey(url) } : {};
	}

	#isTyped(url: string): boolean {
		return this.#stored.messages.some((message) => message.role === 'user' && urlsIn(message).has(url));
	}
}
