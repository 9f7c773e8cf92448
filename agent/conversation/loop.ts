import { untilAborted } from '../../utility/deadline.ts';
import type { SessionStatus } from '../types.ts';
import type { LiveAgent } from './liveAgent.ts';
import type { Session } from './session.ts';
import { systemPrompt } from './systemPrompt.ts';
import { runOpenCalls } from './toolCalls.ts';

export interface Ending {
	status: SessionStatus;
	lastError?: string;
}

function repliesSincePrompt({ messages }: Session): number {
	const prompt = messages.findLastIndex(({ role }) => role === 'user');
	return messages.slice(prompt).filter(({ role }) => role === 'assistant').length;
}

/**
 * Takes turns until the model is done or an operator is needed. It throws when the model fails or the signal aborts.
 * A reply is stored before any of its calls runs, so a call without a result is never run again.
 *
 * @param verdict The operator's answer for the first open call.
 */
export async function runLoop(
	agent: LiveAgent,
	session: Session,
	signal: AbortSignal,
	verdict?: boolean
): Promise<Ending> {
	for (let turns = repliesSincePrompt(session); ; turns++, verdict = undefined) {
		if (!(await runOpenCalls(agent, session, signal, verdict))) return { status: 'awaiting_approval' };
		const { settings, tools } = agent;
		if (turns >= settings.maxTurns) {
			return { status: 'completed', lastError: `reached agent.maxTurns (${settings.maxTurns}) without a final answer` };
		}
		const { fault, ...reply } = await untilAborted(signal, () =>
			agent.model(settings.model).reply({
				system: systemPrompt(tools, settings.systemPromptAppend),
				messages: session.messages,
				tools: tools.map(({ def }) => def),
				maxTokens: settings.maxTokens,
				signal,
			})
		);
		if (reply.content !== '' || reply.toolCalls) await session.append({ role: 'assistant', ...reply });
		if (fault) return { status: 'error', lastError: fault };
		if (!reply.toolCalls) return { status: 'completed' };
	}
}
