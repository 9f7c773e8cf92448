import { BROWSE, HTTP_FETCH } from '../../../../utility/hdbTerms.ts';
import { shorten } from '../../../../utility/text.ts';
import { isRecord, messageOf, valueAt } from '../../../../utility/values.ts';
import type { SessionSummary } from '../../../operations/replies.ts';
import type { Message } from '../../../conversation/rows.ts';
import type { ToolCall } from '../../../model/message.ts';
import { addressOf } from '../screen.ts';
import { code, codeBlock, fill, h, jsonBlock, refill, type Child } from '../ui/dom.ts';
import { number } from '../ui/format.ts';
import { badge, type Tone } from '../ui/widgets.ts';
import { statusBadge } from './status.ts';

const MAX_SUMMARY = 200;

const ENDINGS = new Map<unknown, [Tone, string]>([
	['denied_by_operator', ['plain', 'Denied']],
	['approval_expired', ['plain', 'Expired']],
	['cancelled_by_operator', ['plain', 'Cancelled']],
	['interrupted', ['plain', 'Interrupted']],
	['not_run', ['plain', 'Not run']],
	['url_forbidden', ['bad', 'Refused']],
]);

function parse(content: string): unknown {
	try {
		return JSON.parse(content);
	} catch {
		return content;
	}
}

function summaryOf({ arguments: given }: ToolCall): string {
	const [method, url, task, database, table] = ['method', 'url', 'task', 'database', 'table'].map((key) => {
		const value = valueAt(given, [key]);
		return typeof value === 'string' ? value : undefined;
	});
	if (url) return method ? `${method} ${url}` : url;
	return task?.replace(/\s+/g, ' ') ?? (database && table ? `${database}.${table}` : JSON.stringify(given ?? {}));
}

function endingOf({ name }: ToolCall, outcome: unknown, mayHaveRun?: true): [Tone, string] {
	if (!isRecord(outcome)) return ['good', 'Done'];
	if (mayHaveRun) return ['warn', 'Cut off, and may have run'];
	if (outcome.ok !== true) return ENDINGS.get(outcome.code ?? outcome.error) ?? ['bad', 'Failed'];
	const answers = name === BROWSE && valueAt(outcome.result, ['answers']);
	if (Array.isArray(answers)) {
		const failed = answers.filter((answer) => valueAt(answer, ['error']) !== undefined).length;
		if (failed > 0)
			return [failed < answers.length ? 'warn' : 'bad', `${number(failed)} of ${number(answers.length)} failed`];
	}
	const status = name === HTTP_FETCH && valueAt(outcome.result, ['status']);
	return typeof status === 'number' ? [status < 400 ? 'good' : 'warn', `Status ${status}`] : ['good', 'Done'];
}

/** A page reads better as its own lines than as a string in JSON. */
export function resultOf(content: string): Child {
	const outcome = parse(content);
	if (!isRecord(outcome)) return codeBlock(messageOf(outcome), 'prose');
	if (outcome.ok !== true || !isRecord(outcome.result)) return jsonBlock(outcome.result ?? outcome, 'prose');
	const { body, ...rest } = outcome.result;
	if (typeof body !== 'string') return jsonBlock(outcome.result, 'prose');
	return [codeBlock(body, 'prose'), jsonBlock(rest, 'prose')];
}

/** One call of a tool, folded to a line, with its side conversations below. */
export class CallView {
	readonly element: HTMLElement;
	readonly #call: ToolCall;
	readonly #details: HTMLDetailsElement;
	readonly #ending = h('span', { class: 'ending' }, badge('busy', 'Pending'));
	readonly #inside = h('div');
	readonly #sides = h('ul', { class: 'sides', 'aria-label': 'Side conversations' });
	#result: string | undefined;

	/** @param open For a call whose arguments are what the reader came for. */
	constructor(call: ToolCall, open: boolean) {
		this.#call = call;
		const name = h('b', {}, code(shorten(call.name, MAX_SUMMARY)));
		const summary = h('span', { class: 'excerpt' }, code(shorten(summaryOf(call), MAX_SUMMARY)));
		this.#details = h('details', { open }, h('summary', {}, name, summary, this.#ending), this.#inside);
		this.#details.addEventListener('toggle', () => this.#fillIfOpen());
		this.element = h('div', { class: 'call' }, this.#details, this.#sides);
	}

	end({ content, confidential, mayHaveRun }: Message): void {
		this.#result = content;
		fill(
			this.#ending,
			confidential && badge('warn', 'Confidential'),
			badge(...endingOf(this.#call, parse(content), mayHaveRun))
		);
		this.#fillIfOpen();
	}

	/** For how its approval ended. */
	annotate(notice: HTMLElement): void {
		this.#sides.before(notice);
	}

	/** @param sides Each at the index of its URL. */
	showSides(sides: (SessionSummary | undefined)[]): void {
		const state = sides.map((side) => side?.status);
		refill(this.#sides, state, () =>
			sides.map((side, index) => {
				const url = messageOf(valueAt(this.#call.arguments, ['urls', index]) ?? side?.session_id);
				const link = h('a', { href: addressOf('conversations', side?.session_id) }, 'Open');
				return side && h('li', {}, code(shorten(url, MAX_SUMMARY)), statusBadge(side), link);
			})
		);
	}

	/** A long conversation holds megabytes of results, of which a reader opens a few. */
	#fillIfOpen(): void {
		if (!this.#details.open) return;
		const result = this.#result !== undefined && [h('h4', {}, 'Result'), resultOf(this.#result)];
		fill(this.#inside, h('h4', {}, 'Arguments'), jsonBlock(this.#call.arguments), result);
	}
}
