import { randomUUID } from 'node:crypto';
import { untilAborted } from '../../utility/deadline.ts';
import { HTTP_FETCH } from '../../utility/hdbTerms.ts';
import { isRecord } from '../../utility/values.ts';
import type { LiveAgent } from './liveAgent.ts';
import type { Session } from './session.ts';
import {
	failureContent,
	roomForResult,
	successContent,
	unfinishedContent,
	unknownToolContent,
	type Unfinished,
} from '../tools/toolResult.ts';
import type { AgentTool, ToolCall, ToolContext } from '../types.ts';

function toolFor({ tools }: LiveAgent, call: ToolCall): AgentTool | undefined {
	return tools.find(({ def }) => def.name === call.name);
}

function contextOf({ settings }: LiveAgent, session: Session, call: ToolCall): ToolContext {
	const maxResultBytes = roomForResult(settings.maxToolResultBytes);
	return { sessionId: session.id, toolCallId: call.id, user: session.promptedBy, maxResultBytes };
}

function answer(session: Session, call: ToolCall, content: string): Promise<void> {
	return session.append({ role: 'tool', toolCallId: call.id, content });
}

async function execute(tool: AgentTool, call: ToolCall, ctx: ToolContext, maxBytes: number): Promise<string> {
	try {
		if (!isRecord(call.arguments)) throw new Error('the arguments must be a JSON object');
		// A copy, so that a tool cannot rewrite the conversation.
		return successContent(await tool.handler(structuredClone(call.arguments), ctx), maxBytes);
	} catch (error) {
		return failureContent(error, maxBytes);
	}
}

async function reasonToWait(
	agent: LiveAgent,
	tool: AgentTool,
	call: ToolCall,
	ctx: ToolContext
): Promise<string | undefined> {
	if (!isRecord(call.arguments)) return undefined;
	if (tool.destructive && !agent.settings.autoApprove) return `${call.name} is a destructive tool`;
	return tool.approvalReason?.(call.arguments, ctx);
}

/** Answers a call that waited for an operator and will not run. */
async function decline(agent: LiveAgent, session: Session, call: ToolCall, why: Unfinished): Promise<void> {
	await answer(session, call, unfinishedContent(why));
	// A tool reports its own failure to take note.
	await toolFor(agent, call)
		?.declined?.(call.arguments, contextOf(agent, session, call), why)
		.catch(() => {});
}

/** Gives false when a call has to wait for an operator. */
export async function runOpenCalls(
	agent: LiveAgent,
	session: Session,
	signal: AbortSignal,
	verdict?: boolean,
	room?: (openCalls: number) => number
): Promise<boolean> {
	for (const [position, call] of session.openCalls.entries()) {
		const approved = position === 0 ? verdict : undefined;
		if (approved === false) {
			await decline(agent, session, call, 'denied_by_operator');
			continue;
		}
		const tool = toolFor(agent, call);
		const ctx = { ...contextOf(agent, session, call), signal, approved };
		if (room && call.name === HTTP_FETCH)
			ctx.maxResultBytes = Math.min(ctx.maxResultBytes!, roomForResult(room(session.openCalls.length)));
		const reason =
			tool && !approved ? await untilAborted(signal, () => reasonToWait(agent, tool, call, ctx)) : undefined;
		if (reason !== undefined) {
			const asked = { toolName: call.name, arguments: call.arguments, toolCallId: call.id };
			await session.saveApproval({ id: randomUUID(), ...asked, reason, createdAt: Date.now() });
			return false;
		}
		const content = await untilAborted(signal, () =>
			tool ? execute(tool, call, ctx, agent.settings.maxToolResultBytes) : unknownToolContent(call.name)
		);
		await answer(session, call, content);
	}
	return true;
}

/** Leaves no call without a result and no approval open, so that the conversation can go on. */
export async function closeOpenCalls(
	agent: LiveAgent,
	session: Session,
	why: Unfinished,
	resolvedBy?: string
): Promise<void> {
	const waiting = session.approvals.filter(({ resolved }) => !resolved);
	for (const approval of waiting) {
		await session.saveApproval({ ...approval, resolved: true, approved: false, resolvedAt: Date.now(), resolvedBy });
	}
	for (const [position, call] of session.openCalls.entries()) {
		if (position === 0 && waiting.length > 0) await decline(agent, session, call, why);
		else await answer(session, call, unfinishedContent(why));
	}
}
