import { fixedBytes, type ModelRequest } from '../model/request.ts';
import { tokensSpent } from '../model/tokens.ts';
import type { Message } from '../types.ts';
import type { Run } from './run.ts';
import type { Session } from './session.ts';
import { systemPrompt } from './systemPrompt.ts';

type Speaker = Pick<Run, 'agent' | 'session' | 'side'>;

/** One list for each conversation, which only grows, since the model's client keeps its counts by that list. */
const views = new WeakMap<Session, Message[]>();

/** The model is told that a call was approved, and that a result is confidential, so that it can plan for fewer approvals. */
function withLabels(message: Message): Message {
	const { role, content, approved, confidential } = message;
	if (role !== 'tool' || !(approved || confidential)) return message;
	const labels = JSON.stringify({ approved, confidential: confidential || undefined });
	return { ...message, content: `${content.slice(0, -1)},${labels.slice(1)}` };
}

function viewOf(session: Session): Message[] {
	const view = views.get(session) ?? [];
	views.set(session, view);
	while (view.length < session.messages.length) view.push(withLabels(session.messages[view.length]!));
	return view;
}

/** What is sent to the model for a conversation's next reply. A side conversation hears nothing of the operator's. */
export function requestOf({ agent, session, side }: Speaker, signal: AbortSignal): ModelRequest {
	const { maxTokens, contextTokens, systemPromptAppend } = agent.settings;
	const { tools } = side ?? agent;
	return {
		system: side?.system ?? systemPrompt(tools, systemPromptAppend),
		tools: tools.map(({ def, modelDef }) => modelDef ?? def),
		messages: viewOf(session),
		maxTokens,
		contextTokens,
		signal,
	};
}

/** What a conversation's own requests and replies have taken. */
export function tokensOf(speaker: Speaker): number {
	const request = requestOf(speaker, AbortSignal.abort());
	return tokensSpent(request.messages, fixedBytes(request), request.contextTokens);
}
