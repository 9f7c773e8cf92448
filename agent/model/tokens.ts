import { jsonBytes } from '../../utility/reading/paging.ts';
import { isRecord } from '../../utility/values.ts';
import type { ModelMessage, ToolCall } from './message.ts';

/** A message as the model is to see it. It never changes. */
export type Turn = Pick<
	ModelMessage,
	'role' | 'content' | 'toolCalls' | 'toolCallId' | 'echo' | 'usage' | 'fitting' | 'incomplete'
> & {
	/** A task's messages have one. Those that follow its `instructions` are sent as one. */
	kind?: string;
};

/** About right for English and for JSON. Denser text shows in what the server counts. */
export const TOKENS_PER_BYTE = 1 / 4;
/** For the marks that a chat template puts around a message. */
const FRAME_BYTES = 32;

/** Servers parse earlier calls again, and refuse the whole conversation over one that is no JSON object. */
export function argumentsOf(call: ToolCall): Record<string, unknown> {
	return isRecord(call.arguments) ? call.arguments : {};
}

function measure({ content, toolCalls = [], toolCallId = '', echo }: Turn): number {
	let bytes = FRAME_BYTES + Buffer.byteLength(content) + toolCallId.length + (echo ? jsonBytes(echo) : 0);
	for (const call of toolCalls) bytes += FRAME_BYTES + jsonBytes({ ...call, arguments: argumentsOf(call) });
	return bytes;
}

const sizes = new WeakMap<Turn, number>();

export function bytesOfTurn(turn: Turn): number {
	let bytes = sizes.get(turn);
	if (bytes === undefined) sizes.set(turn, (bytes = measure(turn)));
	return bytes;
}

export function bytesOf(turns: readonly Turn[]): number {
	return turns.reduce((sum, turn) => sum + bytesOfTurn(turn), 0);
}

/** By a run's list of messages, which only grows. */
const tallies = new WeakMap<readonly Turn[], { key: string; read: number; bytes: number; spent: number }>();

/**
 * What every request and reply of a conversation took together, by the server's count, or else by an estimate.
 *
 * @param fixedBytes The size of the system prompt and the tools.
 */
export function tokensSpent(messages: readonly Turn[], fixedBytes: number, contextTokens = Infinity): number {
	const key = `${fixedBytes} ${contextTokens}`;
	let tally = tallies.get(messages);
	if (tally?.key !== key) tallies.set(messages, (tally = { key, read: 0, bytes: fixedBytes, spent: 0 }));
	for (; tally.read < messages.length; tally.read++) {
		const message = messages[tally.read]!;
		tally.bytes += bytesOfTurn(message);
		if (message.role !== 'assistant') continue;
		const { promptTokens = 0, completionTokens = 0 } = message.usage ?? {};
		tally.spent += promptTokens + completionTokens || Math.min(Math.ceil(tally.bytes * TOKENS_PER_BYTE), contextTokens);
	}
	return tally.spent;
}
