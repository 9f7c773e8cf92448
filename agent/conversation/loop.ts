import { untilAborted } from '../../utility/deadline.ts';
import { fixedBytes, type ModelRequest } from '../model/request.ts';
import { tokensSpent } from '../model/tokens.ts';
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

function requestOf({ settings, tools }: LiveAgent, session: Session, signal: AbortSignal): ModelRequest {
	return {
		system: systemPrompt(tools, settings.systemPromptAppend),
		messages: session.messages,
		tools: tools.map(({ def, modelDef }) => modelDef ?? def),
		maxTokens: settings.maxTokens,
		contextTokens: settings.contextTokens,
		conversation: session.id,
		signal,
	};
}

function overBudget({ messages }: Session, request: ModelRequest, maxSessionTokens?: number): string | undefined {
	if (maxSessionTokens === undefined) return undefined;
	const spent = tokensSpent(messages, fixedBytes(request), request.contextTokens);
	if (spent < maxSessionTokens) return undefined;
	return `reached agent.maxSessionTokens (${maxSessionTokens}): this conversation has used ${spent} tokens. Waiting does not help; start a new conversation`;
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
	const room = (openCalls: number): number =>
		agent.model(agent.settings.model).room(requestOf(agent, session, signal), openCalls);

	for (let turns = repliesSincePrompt(session); ; turns++, verdict = undefined) {
		if (!(await runOpenCalls(agent, session, signal, verdict, room))) return { status: 'awaiting_approval' };
		const { model, maxTurns, maxSessionTokens } = agent.settings;
		if (turns >= maxTurns) {
			return { status: 'completed', lastError: `reached agent.maxTurns (${maxTurns}) without a final answer` };
		}
		const request = requestOf(agent, session, signal);
		const lastError = overBudget(session, request, maxSessionTokens);
		if (lastError) return { status: 'error', lastError };

		const { fault, ...reply } = await untilAborted(signal, () => agent.model(model).reply(request));
		// An empty reply is worth keeping only for what it cost.
		if (reply.content !== '' || reply.toolCalls || maxSessionTokens !== undefined) {
			await session.append({ role: 'assistant', ...reply });
		}
		if (fault) return { status: 'error', lastError: fault };
		if (!reply.toolCalls) return { status: 'completed' };
	}
}
