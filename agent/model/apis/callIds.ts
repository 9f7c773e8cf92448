import { createHash } from 'node:crypto';
import type { Turn } from '../tokens.ts';

/** Nine letters and digits, which is all that the strictest servers take. */
export const SHORT_ID = /^[a-z\d]{9}$/i;

/**
 * For calls that another server named. Each id that is taken or does not match is replaced, in its result too, and in
 * the same way at every turn.
 */
export function withCallIds(turns: readonly Turn[], pattern: RegExp): Turn[] {
	const uses = new Map<string, number>();
	function usable(id: string): string {
		const earlier = uses.get(id) ?? 0;
		uses.set(id, earlier + 1);
		if (earlier === 0 && pattern.test(id)) return id;
		return createHash('sha256').update(`${earlier} ${id}`).digest('hex').slice(0, 9);
	}
	let open: string[] = [];
	return turns.map((turn) => {
		if (turn.role === 'tool') return { ...turn, toolCallId: open.shift() };
		if (!turn.toolCalls) return turn;
		const toolCalls = turn.toolCalls.map((call) => ({ ...call, id: usable(call.id) }));
		open = toolCalls.map(({ id }) => id);
		return { ...turn, toolCalls };
	});
}
