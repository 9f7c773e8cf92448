import { addUsage } from '../usage/totals.ts';
import { classify } from './classify.ts';
import type { Compaction } from './compactor.ts';
import { MALFORMED_CALL_FAULT, type Reply } from './reply.ts';

const MAX_TRIES = 3;

function withUsageOf(earlier: Reply | undefined, reply: Reply): Reply {
	if (!earlier?.usage) return reply;
	return { ...reply, usage: { ...reply.usage, ...addUsage(earlier.usage, reply.usage) } };
}

/**
 * Asks again after a malformed tool call, which is mostly chance, and after a content filter's refusal that an earlier
 * message may have caused. The reply says what all the tries cost.
 *
 * @param hasUnanswered Whether `withoutUnanswered` would leave anything out.
 */
export async function withRecovery(
	ask: (compaction: Compaction) => Promise<Reply>,
	hasUnanswered: () => boolean
): Promise<Reply> {
	const compaction: Compaction = {};
	function leavesOutMore(code: string | undefined): boolean {
		if (code !== 'model_content_filter' || compaction.withoutUnanswered || !hasUnanswered()) return false;
		return (compaction.withoutUnanswered = true);
	}

	let reply: Reply | undefined;
	for (let tries = 1; ; tries++) {
		try {
			reply = withUsageOf(reply, await ask(compaction));
			if (tries >= MAX_TRIES || !(reply.fault === MALFORMED_CALL_FAULT || leavesOutMore(reply.faultCode))) return reply;
		} catch (error) {
			if (leavesOutMore(classify(error))) continue;
			if (reply) return reply;
			throw error;
		}
	}
}
