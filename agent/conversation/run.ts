import { BROWSE, HTTP_FETCH } from '../../utility/hdbTerms.ts';
import { roomForResult } from '../tools/toolResult.ts';
import type { AgentTool, ToolCall, ToolContext } from '../types.ts';
import type { Ending } from './endings.ts';
import type { History } from './guard/history.ts';
import type { LiveAgent } from './liveAgent.ts';
import type { Session } from './session.ts';

/** What a side conversation has in place of the agent's own. */
export interface Side {
	/** Its one tool. */
	tool: AgentTool;
	/** Awaited before each call of the model or the tool. */
	beforeStep(): Promise<void>;
	/** In place of `agent.model`. */
	model?: string;
	/** Asked before each call of the model. An ending ends the run without that call. */
	ending?(): Ending | undefined;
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
}

/** A run that takes turns, as against one that is only being closed. */
export interface LiveRun extends Run {
	signal: AbortSignal;
	/** Throws when the run may not go on. */
	beforeStep(): Promise<void>;
	/** Runs a side conversation, which ends with this one. Gives its `lastError`, even where that could not be stored. */
	runSide(session: Session, side: Side, prepare: () => Promise<void>): Promise<string | undefined>;
}

export interface BrowseContext extends ToolContext {
	run: LiveRun;
}

export function toolNamed({ agent, side }: Run, name: string): AgentTool | undefined {
	return (side ? [side.tool] : agent.tools).find(({ def }) => def.name === name);
}

/** An operator's own tool is given nothing of the conversation. */
export function contextOf(run: Run, call: ToolCall): ToolContext {
	const { agent, session, history, signal } = run;
	const maxResultBytes = roomForResult(agent.settings.maxToolResultBytes);
	const ctx = { sessionId: session.id, toolCallId: call.id, user: session.promptedBy, maxResultBytes, signal };
	if (call.name !== HTTP_FETCH && !toolNamed(run, call.name)?.hold) return ctx;
	return { ...ctx, forModel: true, conversation: history, ...(call.name === BROWSE && { run }) };
}
