import { untilAborted } from '../../utility/deadline.ts';
import type { SessionStatus } from '../types.ts';
import { requestOf, tokensOf } from './modelRequest.ts';
import type { LiveRun } from './run.ts';
import type { Session } from './session.ts';
import { runOpenCalls } from './toolCalls.ts';

export interface Ending {
	status: SessionStatus;
	lastError?: string;
	/** For Harper's log, in place of a `lastError` that may quote the model's server, and so what was sent to it. */
	summary?: string;
}

function repliesSincePrompt({ messages }: Session): number {
	const prompt = messages.findLastIndex(({ role }) => role === 'user');
	return messages.slice(prompt).filter(({ role }) => role === 'assistant').length;
}

function overBudget({ agent, session, history, side }: LiveRun): string | undefined {
	const { maxSessionTokens } = agent.settings;
	if (maxSessionTokens === undefined) return undefined;
	const spent = side ? side.tokens() : tokensOf(agent, session) + history.sideTokens;
	if (spent < maxSessionTokens) return undefined;
	return `reached agent.maxSessionTokens (${maxSessionTokens}): this conversation has used ${spent} tokens. Waiting does not help; start a new conversation`;
}

/**
 * Takes turns until the model is done or an operator is needed. It throws when the model fails or the signal aborts.
 * A reply is stored before any of its calls runs, so a call without a result is never run again.
 */
export async function runLoop(run: LiveRun): Promise<Ending> {
	const { agent, session, signal } = run;
	for (let turns = repliesSincePrompt(session); ; turns++) {
		if (!(await runOpenCalls(run))) return { status: 'awaiting_approval' };
		await run.beforeStep();
		const { model, maxTurns, maxSessionTokens } = agent.settings;
		if (turns >= maxTurns) {
			return { status: 'completed', lastError: `reached agent.maxTurns (${maxTurns}) without a final answer` };
		}
		const lastError = overBudget(run);
		if (lastError) return { status: 'error', lastError };

		const request = requestOf(agent, session, signal);
		const { fault, faultSummary, ...reply } = await untilAborted(signal, () => agent.model(model).reply(request));
		// An empty reply is worth keeping only for what it cost.
		if (reply.content !== '' || reply.toolCalls || reply.usage || maxSessionTokens !== undefined) {
			await session.append({ role: 'assistant', ...reply });
		}
		if (fault) return { status: 'error', lastError: fault, summary: faultSummary };
		if (!reply.toolCalls) return { status: 'completed' };
	}
}
