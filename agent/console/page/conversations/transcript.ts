import { shorten } from '../../../../utility/text.ts';
import { isRecord, messageOf, valueAt } from '../../../../utility/values.ts';
import type { SessionReply } from '../../../operations/replies.ts';
import type { Message, ToolCall } from '../../../types.ts';
import { outcomeOf } from '../approvals/approval.ts';
import { add, code, codeBlock, fill, h, jsonBlock, outside, type Child } from '../ui/dom.ts';
import { badge, type Tone } from '../ui/widgets.ts';

const MAX_SUMMARY = 200;

const ENDINGS = new Map<unknown, [Tone, string]>([
	['denied_by_operator', ['plain', 'Denied']],
	['cancelled_by_operator', ['plain', 'Cancelled']],
	['interrupted', ['plain', 'Interrupted']],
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
	const [url, urls, database, table] = ['url', 'urls', 'database', 'table'].map((key) => valueAt(given, [key]));
	if (typeof url === 'string') return url;
	if (Array.isArray(urls)) return urls.map(messageOf).join(' ');
	return typeof database === 'string' && typeof table === 'string'
		? `${database}.${table}`
		: JSON.stringify(given ?? {});
}

function endingOf(outcome: unknown): [Tone, string] {
	if (!isRecord(outcome)) return ['good', 'Done'];
	if (outcome.ok !== true) return ENDINGS.get(outcome.code ?? outcome.error) ?? ['bad', 'Failed'];
	const status = valueAt(outcome.result, ['source']) === 'external' && valueAt(outcome.result, ['status']);
	return typeof status === 'number' ? [status < 400 ? 'good' : 'warn', String(status)] : ['good', 'Done'];
}

/** A page reads better as its own lines than as a string in JSON. */
function resultOf(outcome: unknown): Child {
	if (!isRecord(outcome)) return codeBlock(messageOf(outcome));
	if (outcome.ok !== true || !isRecord(outcome.result)) return jsonBlock(outcome.result ?? outcome);
	const { body, ...rest } = outcome.result;
	return typeof body === 'string' ? [codeBlock(body), jsonBlock(rest)] : jsonBlock(outcome.result);
}

class CallView {
	readonly element: HTMLDetailsElement;
	readonly #call: ToolCall;
	readonly #ending = h('span', { class: 'ending' }, badge('busy', 'Pending'));
	readonly #inside = h('div');
	#result: unknown;

	constructor(call: ToolCall) {
		this.#call = call;
		const name = h('b', {}, code(shorten(call.name, MAX_SUMMARY)));
		const summary = h('span', { class: 'excerpt' }, code(shorten(summaryOf(call), MAX_SUMMARY)));
		this.element = h('details', { class: 'call' }, h('summary', {}, name, summary, this.#ending), this.#inside);
		this.element.addEventListener('toggle', () => this.#fillIfOpen());
	}

	end({ content, confidential }: Message): void {
		this.#result = parse(content);
		fill(this.#ending, confidential && badge('warn', 'Confidential'), badge(...endingOf(this.#result)));
		this.#fillIfOpen();
	}

	/** A long conversation holds megabytes of results, of which a reader opens a few. */
	#fillIfOpen(): void {
		if (!this.element.open) return;
		const result = this.#result !== undefined && [h('h4', {}, 'Result'), resultOf(this.#result)];
		fill(this.#inside, h('h4', {}, 'Arguments'), jsonBlock(this.#call.arguments), result);
	}
}

/** Tabs and the spaces at a line's end are layout here. Only an approval needs them spelled out. */
function prose(text: string): HTMLElement {
	const lines = text.split('\n').map((line) => line.trimEnd().replaceAll('\t', '    '));
	return outside(lines.join('\n').trim(), { keepLines: true });
}

/** A conversation's messages and answered approvals, in order and each once. */
export class Transcript {
	readonly element = h('div', { class: 'transcript', role: 'log', 'aria-label': 'Messages' });
	length = 0;
	browses = false;
	/** Results come in the order of their calls. Ids do not tell them apart, since a model can repeat one. */
	#unanswered: CallView[] = [];
	readonly #shownApprovals = new Set<string>();

	add({ messages, pendingApprovals }: SessionReply): void {
		const answered = pendingApprovals.filter(({ id, resolved }) => resolved && !this.#shownApprovals.has(id));
		const showAnswersUpTo = (time: number): void => {
			for (let next; (next = answered[0]) && (next.resolvedAt ?? 0) <= time; answered.shift()) {
				this.#shownApprovals.add(next.id);
				add(this.element, outcomeOf(next));
			}
		};
		for (const message of messages) {
			showAnswersUpTo(message.createdAt);
			this.#addMessage(message);
		}
		showAnswersUpTo(Infinity);
		this.length += messages.length;
	}

	#addMessage(message: Message): void {
		const { role, content, toolCalls = [], confidential } = message;
		if (role === 'tool') return this.#unanswered.shift()?.end(message);
		const speaker = h('h3', {}, role === 'user' ? 'Prompt' : 'Agent', confidential && badge('warn', 'Confidential'));
		this.#unanswered = toolCalls.map((call) => new CallView(call));
		this.browses ||= toolCalls.some(({ name }) => name === 'browse');
		add(
			this.element,
			content.trim() && h('div', { class: `message ${role}` }, speaker, h('p', {}, prose(content))),
			this.#unanswered.map(({ element }) => element)
		);
	}
}
