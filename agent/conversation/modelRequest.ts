import { fixedBytes, type ModelRequest } from '../model/request.ts';
import { tokensSpent } from '../model/tokens.ts';
import type { LiveAgent } from './liveAgent.ts';
import type { Session } from './session.ts';
import { SIDE_SYSTEM_PROMPT, systemPrompt } from './systemPrompt.ts';

/** What is sent to the model for a conversation's next reply. A side conversation hears nothing of the operator's. */
export function requestOf(agent: LiveAgent, session: Session, signal: AbortSignal): ModelRequest {
	const { settings, tools, httpFetchTool } = agent;
	const common = { messages: session.messages, signal };
	const limits = { maxTokens: settings.maxTokens, contextTokens: settings.contextTokens };
	if (session.isSide) {
		return { ...common, ...limits, system: SIDE_SYSTEM_PROMPT, tools: httpFetchTool ? [httpFetchTool.sideDef] : [] };
	}
	const system = systemPrompt(tools, settings.systemPromptAppend);
	return { ...common, ...limits, system, tools: tools.map(({ def, modelDef }) => modelDef ?? def) };
}

/** What a conversation's own requests and replies have taken. */
export function tokensOf(agent: LiveAgent, session: Session): number {
	const request = requestOf(agent, session, AbortSignal.abort());
	return tokensSpent(session.messages, fixedBytes(request), request.contextTokens);
}
