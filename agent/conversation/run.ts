import type { Conversation } from '../../utility/gate/conversation.ts';
import type { GuardState } from '../../utility/gate/guard/step.ts';
import { BROWSE, HTTP_FETCH } from '../../utility/hdbTerms.ts';
import { roomForResult } from '../tools/toolResult.ts';
import type { AgentTool, ToolContext } from '../tools/tool.ts';
import type { ToolCall } from '../model/message.ts';
import type { Ending } from './endings.ts';
import type { History } from './guard/history.ts';
import type { LiveAgent } from './liveAgent.ts';
import { requestOf } from './modelRequest.ts';
import type { Session } from './session.ts';

/** What a side conversation has in place of the agent's own. */
export interface Side {
	system: string;
	tools: AgentTool[];
	model: string;
	/** Awaited before each call of the model or a tool. */
	beforeStep(): Promise<void>;
	/** Takes the run to its end. `takeTurn` asks the model, and gives an ending unless the reply has calls. */
	drive(run: LiveRun, takeTurn: () => Promise<Ending | undefined>): Promise<Ending>;
	/** Is given the function that frees its slot early, for when its speed must not decide when another starts. */
	onSlot?(release: () => void): void;
}

/** A conversation, for as long as it has one writer. */
export interface Run {
	agent: LiveAgent;
	session: Session;
	history: History;
	signal?: AbortSignal;
	side?: Side;
	/** Whether a super user prompted it. It is found out only where that matters, under `authorizeLocal`. */
	superUser?: boolean;
}

/** A run that takes turns, as against one that is only being closed. */
export interface LiveRun extends Run {
	signal: AbortSignal;
	/** Throws when the run may not go on. */
	beforeStep(): Promise<void>;
	/** Runs a side conversation, which ends with this one. */
	runSide(session: Session, side: Side, prepare: () => Promise<void>): Promise<Ending>;
}

export interface BrowseContext<Kind extends Run = LiveRun> extends ToolContext {
	run: Kind;
}

export function toolNamed({ agent, side }: Run, name: string): AgentTool | undefined {
	return (side ?? agent).tools.find(({ def }) => def.name === name);
}

export function modelOf({ agent, side }: Run): string {
	return side?.model ?? agent.settings.model;
}

/** What a result may take, when that many are to share what is free of the model's context. */
export function roomInContext(run: Run, results: number): number {
	const { agent, signal } = run;
	const free = signal ? agent.model(modelOf(run)).room(requestOf(run, signal), results) : Infinity;
	return roomForResult(Math.min(agent.settings.maxToolResultBytes, free));
}

/** What any call of this run is told. */
function plainContextOf({ agent, session, signal }: Run): ToolContext {
	const maxResultBytes = roomForResult(agent.settings.maxToolResultBytes);
	return { sessionId: session.id, user: session.promptedBy, maxResultBytes, signal };
}

/** What one of our own tools is told besides. */
export function guardedContextOf(run: Run, state: GuardState): ToolContext {
	const { session, history, superUser } = run;
	const conversation: Conversation = {
		state,
		calls: history.calls,
		read: () => history.read(),
		earlierFetches: () => history.earlierFetches(),
		spend: (spent) => session.storeSpent(spent),
	};
	return { ...plainContextOf(run), forModel: true, superUser, conversation };
}

/** An operator's own tool is given nothing of the conversation. */
export function contextOf(run: Run, call: ToolCall, state: GuardState): ToolContext {
	const { id: toolCallId, name } = call;
	if (name !== HTTP_FETCH && !toolNamed(run, name)?.hold) return { ...plainContextOf(run), toolCallId };
	const ctx = { ...guardedContextOf(run, state), toolCallId };
	if (name !== HTTP_FETCH && name !== BROWSE) return ctx;
	// These can be read on in, or shared out, so they take no more of the context than is free.
	return { ...ctx, maxResultBytes: roomInContext(run, run.session.openCalls.length), ...(name === BROWSE && { run }) };
}
