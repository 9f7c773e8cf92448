import { BROWSE } from '../../utility/hdbTerms.ts';
import { shorten } from '../../utility/text.ts';
import { isRecord, messageOf, valueAt } from '../../utility/values.ts';
import type { Message } from '../conversation/rows.ts';
import type { ToolCall } from '../model/message.ts';
import type { Output, Span } from './output.ts';

const MAX_SUMMARY = 300;

function parse(content: string): unknown {
	try {
		return JSON.parse(content);
	} catch {
		return undefined;
	}
}

function resultSpans(content: string): Span[] {
	const outcome = parse(content);
	if (!isRecord(outcome)) return [['green', 'ok'], ` ${shorten(content, MAX_SUMMARY)}`];
	if (outcome.ok !== true) return [['red', 'failed'], ` ${shorten(messageOf(outcome.error), MAX_SUMMARY)}`];
	const { result } = outcome;
	if (!isRecord(result) || result.source !== 'external') {
		return [['green', 'ok'], ` ${shorten(JSON.stringify(result ?? null), MAX_SUMMARY)}`];
	}
	const { status, contentType, totalChars, nextOffset, truncated } = result;
	const parts = [status, contentType, `${String(totalChars)} characters`];
	const notes = [nextOffset !== undefined && 'more follows', truncated && 'truncated'];
	return [['green', 'ok'], ` ${[...parts, ...notes].filter(Boolean).map(String).join(', ')}`];
}

/** A line for each side conversation, with the id that `show` takes. */
function browseLines(content: string): Span[][] | undefined {
	const answers = valueAt(parse(content), ['result', 'answers']);
	if (!Array.isArray(answers)) return undefined;
	return answers
		.filter(isRecord)
		.map(({ session_id = '-', url, answer, error }) => [
			error === undefined ? ['green', 'ok'] : ['red', 'failed'],
			` ${String(session_id)} ${shorten(`${String(url)} ${String(error ?? answer)}`, MAX_SUMMARY)}`,
		]);
}

function callText({ name, arguments: given }: ToolCall): string {
	return `${shorten(name, MAX_SUMMARY)} ${shorten(JSON.stringify(given ?? {}), MAX_SUMMARY)}`;
}

/** Prints a conversation's messages, in order and each once. */
export class Transcript {
	readonly #output: Output;
	/** Results come in the order of their calls. Ids do not tell them apart, since a model can repeat one. */
	#unanswered: ToolCall[] = [];

	constructor(output: Output) {
		this.#output = output;
	}

	/** Shows calls and their results. A prompt or a final answer is left to the caller. */
	step({ role, content, toolCalls = [], confidential }: Message): void {
		if (role === 'tool') {
			const call = this.#unanswered.shift();
			if (call) this.#output.line(['cyan', confidential ? 'confidential result' : 'result'], ` of ${callText(call)}`);
			const lines = (call?.name === BROWSE && browseLines(content)) || [resultSpans(content)];
			for (const spans of lines) this.#output.line('  ', ...spans);
		}
		if (toolCalls.length === 0) return;
		this.#unanswered = [...toolCalls];
		this.#output.quote(content);
		for (const call of toolCalls) this.#output.line(['cyan', 'call'], ` ${callText(call)}`);
	}
}
