import { randomUUID } from 'node:crypto';
import { untilAborted } from '../../utility/deadline.ts';
import type { Label } from '../../utility/fetch/context.ts';
import { HTTP_FETCH } from '../../utility/hdbTerms.ts';
import { isRecord, messageOf } from '../../utility/values.ts';
import {
	failureContent,
	roomForResult,
	successContent,
	unfinishedContent,
	unknownToolContent,
	type Unfinished,
} from '../tools/toolResult.ts';
import type { AgentTool, ToolCall, ToolContext } from '../types.ts';
import { History } from './history.ts';
import type { LiveAgent } from './liveAgent.ts';
import type { Session } from './session.ts';

interface Outcome extends Label {
	content: string;
}

function toolNamed({ tools }: LiveAgent, name: string): AgentTool | undefined {
	return tools.find(({ def }) => def.name === name);
}

function contextOf({ settings }: LiveAgent, session: Session, call: ToolCall): ToolContext {
	const maxResultBytes = roomForResult(settings.maxToolResultBytes);
	const ctx = { sessionId: session.id, toolCallId: call.id, user: session.promptedBy, maxResultBytes };
	return call.name === HTTP_FETCH ? { ...ctx, forModel: true, conversation: new History(session) } : ctx;
}

/** The label is stored in the message, so that no kill can part them. None is stored while the guard is off. */
function answer(agent: LiveAgent, session: Session, call: ToolCall, { content, ...label }: Outcome): Promise<void> {
	const guarded = toolNamed(agent, HTTP_FETCH)?.dataGuard;
	return session.append({ role: 'tool', toolCallId: call.id, content, ...(guarded && label) });
}

/** A result is confidential unless its tool says otherwise, and an error's text is a result too. */
async function execute(tool: AgentTool, call: ToolCall, ctx: ToolContext, maxBytes: number): Promise<Outcome> {
	let label: Label = { confidential: tool.confidential !== false };
	if (tool.dataGuard) ctx.onLabel = (given) => (label = given);
	try {
		if (!isRecord(call.arguments)) {
			return { content: failureContent('the arguments must be a JSON object', maxBytes), confidential: false };
		}
		// A copy, so that a tool cannot rewrite the conversation.
		const content = successContent(await tool.handler(structuredClone(call.arguments), ctx), maxBytes);
		return { content, ...label };
	} catch (error) {
		return { content: failureContent(error, maxBytes), ...label };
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
	try {
		return await tool.approvalReason?.(structuredClone(call.arguments), ctx);
	} catch (error) {
		return `${call.name} could not tell whether this call needs approval: ${messageOf(error)}`;
	}
}

/** Answers a call that waited for an operator and will not run. */
async function decline(agent: LiveAgent, session: Session, call: ToolCall, why: Unfinished): Promise<void> {
	await answer(agent, session, call, { content: unfinishedContent(why), confidential: false });
	// A tool reports its own failure to take note.
	await toolNamed(agent, call.name)
		?.declined?.(structuredClone(call.arguments), contextOf(agent, session, call), why)
		.catch(() => {});
}

/**
 * Runs the calls of the latest reply that have no result. Gives false when one has to wait for an operator.
 *
 * @param verdict The operator's answer for the first of them.
 * @param room The most bytes that a fetched page may take, given how many calls are open.
 */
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
		const tool = toolNamed(agent, call.name);
		if (!tool) {
			await answer(agent, session, call, { content: unknownToolContent(call.name), confidential: false });
			continue;
		}

		const ctx = { ...contextOf(agent, session, call), signal, approved };
		if (approved) ctx.approvedBy = session.approvals.at(-1)?.resolvedBy;
		const reason = approved ? undefined : await untilAborted(signal, () => reasonToWait(agent, tool, call, ctx));
		if (reason !== undefined) {
			const asked = { toolName: call.name, arguments: call.arguments, toolCallId: call.id };
			const host = tool.dataGuard?.hostOf(call.arguments, ctx);
			await session.saveApproval({ id: randomUUID(), ...asked, reason, ...(host && { host }), createdAt: Date.now() });
			return false;
		}

		const { maxToolResultBytes } = agent.settings;
		if (room && call.name === HTTP_FETCH) {
			ctx.maxResultBytes = roomForResult(Math.min(maxToolResultBytes, room(session.openCalls.length)));
		}
		await answer(agent, session, call, await untilAborted(signal, () => execute(tool, call, ctx, maxToolResultBytes)));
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
		if (position === 0 && waiting.length > 0) {
			await decline(agent, session, call, why);
			continue;
		}
		// Only the first can have been under way.
		const use = position === 0 && new History(session).possibleUse(call);
		await answer(agent, session, call, { content: unfinishedContent(why), confidential: false, ...use });
	}
}
