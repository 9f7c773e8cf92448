import { jsonBytes } from '../../utility/reading/paging.ts';
import type { Message } from '../types.ts';

/** A message as the model is to see it. */
export type Turn = Pick<Message, 'role' | 'content' | 'toolCalls' | 'toolCallId' | 'echo'>;

/** About right for English and for JSON. Denser text shows in what the server counts. */
export const TOKENS_PER_BYTE = 1 / 4;
/** For the marks that a chat template puts around a message. */
const FRAME_BYTES = 32;

export function bytesOfTurn({ content, toolCalls, toolCallId = '', echo }: Turn): number {
	const calls = toolCalls ? jsonBytes(toolCalls) + toolCalls.length * FRAME_BYTES : 0;
	return FRAME_BYTES + Buffer.byteLength(content) + toolCallId.length + calls + (echo ? jsonBytes(echo) : 0);
}

export function bytesOf(turns: readonly Turn[]): number {
	return turns.reduce((sum, turn) => sum + bytesOfTurn(turn), 0);
}

/**
 * What every request and reply of a conversation took together, by the server's count, or else by an estimate.
 *
 * @param fixedBytes The size of the system prompt and the tools.
 */
export function tokensSpent(messages: readonly Message[], fixedBytes: number, contextTokens = Infinity): number {
	let bytes = fixedBytes;
	let spent = 0;
	for (const message of messages) {
		bytes += bytesOfTurn(message);
		if (message.role !== 'assistant') continue;
		const { promptTokens = 0, completionTokens = 0 } = message.usage ?? {};
		spent += promptTokens + completionTokens || Math.min(Math.ceil(bytes * TOKENS_PER_BYTE), contextTokens);
	}
	return spent;
}
