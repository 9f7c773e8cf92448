import { untilAborted } from '../../utility/deadline.ts';
import { BROWSE, HTTP_FETCH } from '../../utility/hdbTerms.ts';
import { isRecord } from '../../utility/values.ts';
import { argumentsFault } from '../model/reply.ts';
import {
	failureContent,
	roomForResult,
	successContent,
	unfinishedContent,
	unknownToolContent,
	type Unfinished,
} from '../tools/toolResult.ts';
import type { AgentTool, Approval, Message, ToolCall, ToolContext } from '../types.ts';
import { spentBy } from './browse/sides.ts';
import { approvalFor, grantFor, holdOf, type Grant } from './guard/approvals.ts';
import { requestOf } from './modelRequest.ts';
import { contextOf, toolNamed, type LiveRun, type Run } from './run.ts';

type Outcome = Omit<Message, 'role' | 'createdAt'>;

const EXPIRED = 'Nobody answered the approval in time, so the call was denied.';

/** The label is stored in the message, so that no kill can part them. None is stored while the guard is off. */
function answer({ agent, session }: Run, call: ToolCall, { content, side, kept, ...label }: Outcome): Promise<void> {
	const labels = { ...(agent.policy?.dataGuard && label), ...(kept && { kept }), ...(side && { side }) };
	return session.append({ role: 'tool', toolCallId: call.id, content, ...labels });
}

/** A result is confidential unless its tool says otherwise, and an error's text is a result too. */
async function execute(tool: AgentTool, call: ToolCall, ctx: ToolContext, maxBytes: number): Promise<Outcome> {
	let label: Omit<Outcome, 'content'> = { confidential: tool.confidential !== false };
	if (ctx.conversation) ctx.onLabel = (given) => (label = given);
	try {
		if (!isRecord(call.arguments)) {
			return { content: failureContent(argumentsFault(call.arguments), maxBytes), confidential: false };
		}
		// A copy, so that a tool cannot rewrite the conversation.
		const content = successContent(await tool.handler(structuredClone(call.arguments), ctx), maxBytes);
		return { content, ...label };
	} catch (error) {
		return { content: failureContent(error, maxBytes), ...label };
	}
}

/** Answers a call that waited for an operator and will not run. */
async function decline(run: Run, call: ToolCall, why: Unfinished, approval: Approval): Promise<void> {
	const note = approval.expired ? EXPIRED : approval.noteToModel ? approval.note : undefined;
	const deniedBy = why === 'denied_by_operator' ? approval.resolvedBy : undefined;
	await answer(run, call, { content: unfinishedContent(why, note), confidential: false });
	// A tool reports its own failure to record that.
	await toolNamed(run, call.name)
		?.declined?.(structuredClone(call.arguments), { ...contextOf(run, call), approvalId: approval.id, deniedBy }, why)
		.catch(() => {});
}

function contextToRun(run: LiveRun, tool: AgentTool, call: ToolCall, grant: Grant | undefined): ToolContext {
	const { agent, session, signal } = run;
	const ctx = contextOf(run, call);
	if (grant) {
		const { resolvedBy: approvedBy, id: approvalId } = grant.approval;
		Object.assign(ctx, { approved: true, approvedBy, approvalId });
		// An operator's tool may pass its context to a fetch tool of its own, whose objections are not among these.
		if (tool.hold) ctx.approvedObjections = grant.objections;
	}
	// These can be read on in, or shared out, so they take no more of the context than is free.
	if (call.name === HTTP_FETCH || call.name === BROWSE) {
		const { model, maxToolResultBytes } = agent.settings;
		const room = agent.model(model).room(requestOf(agent, session, signal), session.openCalls.length);
		ctx.maxResultBytes = roomForResult(Math.min(maxToolResultBytes, room));
	}
	return ctx;
}

/** Runs the calls of the latest reply that have no result. Gives false when one has to wait for an operator. */
export async function runOpenCalls(run: LiveRun): Promise<boolean> {
	const { agent, session, signal } = run;
	for (const call of session.openCalls) {
		const grant = grantFor(session);
		if (grant && !grant.approval.approved) {
			await decline(run, call, grant.approval.expired ? 'approval_expired' : 'denied_by_operator', grant.approval);
			continue;
		}
		await run.beforeStep();
		const tool = toolNamed(run, call.name);
		if (!tool) {
			await answer(run, call, { content: unknownToolContent(call.name), confidential: false });
			continue;
		}
		const held = await untilAborted(signal, () => holdOf(run, call, grant));
		if (held) {
			await session.saveApproval(await untilAborted(signal, () => approvalFor(run, held)));
			return false;
		}
		const [ctx, maxBytes] = [contextToRun(run, tool, call, grant), agent.settings.maxToolResultBytes];
		await answer(run, call, await untilAborted(signal, () => execute(tool, call, ctx, maxBytes)));
	}
	return true;
}

/** What a call that was cut off may have spent, before its label could say so. */
async function possiblySpent({ agent, session, history }: Run, call: ToolCall): Promise<Partial<Outcome>> {
	const sides = call.name === BROWSE ? await session.sidesOfOpenCall() : [];
	const uses = history.read.length > 0 && history.freeUrls.possibleUses(call);
	return { ...uses, ...(sides.length > 0 && { side: spentBy(agent, sides) }) };
}

/** Leaves no call without a result and no approval open, so that the conversation can go on. Gives those approvals. */
export async function closeOpenCalls(run: Run, why: Unfinished, resolvedBy?: string): Promise<Approval[]> {
	const { session } = run;
	const resolution = { resolved: true, approved: false, cancelled: true, resolvedAt: Date.now(), resolvedBy };
	const closed = session.approvals.filter(({ resolved }) => !resolved).map((each) => ({ ...each, ...resolution }));
	for (const approval of closed) await session.saveApproval(approval);
	for (const [position, call] of session.openCalls.entries()) {
		if (position === 0 && closed[0]) {
			await decline(run, call, why, closed[0]);
			continue;
		}
		// Only the first can have been under way.
		const spent = position === 0 && (await possiblySpent(run, call));
		await answer(run, call, { content: unfinishedContent(why), confidential: false, ...spent });
	}
	return closed;
}
