import { fixedBytes, type ModelRequest } from '../model/request.ts';
import { tokensSpent } from '../model/tokens.ts';
import type { Message } from './rows.ts';
import type { Run } from './run.ts';
import type { Session } from './session.ts';
import { systemPrompt } from './systemPrompt.ts';

type Speaker = Pick<Run, 'agent' | 'session' | 'side'>;

/** One list for each conversation, which only grows, since the model's client keeps its counts by that list. */
const views = new WeakMap<Session, Message[]>();

const MAY_HAVE_RUN = 'This call was under way, and may have taken effect. Check before you repeat it.';

/** The model is told what we know of a result, so that it can plan for fewer approvals, and repeats no change. */
function withLabels(message: Message): Message {
	const { role, content, approved, confidential, mayHaveRun } = message;
	if (role !== 'tool' || !(approved || confidential || mayHaveRun)) return message;
	const cutOff = mayHaveRun && { mayHaveRun, note: MAY_HAVE_RUN };
	const labels = JSON.stringify({ approved, confidential: confidential || undefined, ...cutOff });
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
