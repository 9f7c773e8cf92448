import { untilAborted } from '../../utility/deadline.ts';
import { isRecord } from '../../utility/values.ts';
import { argumentsFault } from '../model/reply.ts';
import {
	failureContent,
	successContent,
	unfinishedContent,
	unknownToolContent,
	type Unfinished,
} from '../tools/toolResult.ts';
import type { AgentTool, ResultLabel, ToolContext } from '../tools/tool.ts';
import type { Approval } from '../tools/approval.ts';
import type { ToolCall } from '../model/message.ts';
import { approvalFor, holdOf } from './guard/approvals.ts';
import { contextOf, toolNamed, type LiveRun, type Run } from './run.ts';

interface Outcome extends ResultLabel {
	content: string;
	approved?: true;
	mayHaveRun?: true;
}

const EXPIRED = 'Nobody answered the approval in time, so the call was denied.';

/** The label is stored in the message, so that no kill can part them. None is stored while the guard is off. */
function answer({ agent, session }: Run, call: ToolCall, { confidential, ...outcome }: Outcome): Promise<void> {
	const label = agent.policy?.dataGuard && { confidential, ...session.spent };
	return session.append({ role: 'tool', toolCallId: call.id, ...outcome, ...label });
}

/** A result is confidential unless its tool says otherwise, and an error's text is a result too. */
async function execute(tool: AgentTool, call: ToolCall, ctx: ToolContext, maxBytes: number): Promise<Outcome> {
	let label: ResultLabel = { confidential: tool.confidential !== false };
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
	const deniedBy = why === 'denied_by_operator' ? approval.resolvedBy : undefined;
	const ctx = { ...contextOf(run, call, run.history.state), approvalId: approval.id, deniedBy };
	const note = approval.expired ? EXPIRED : approval.noteToModel ? approval.note : undefined;
	await answer(run, call, { content: unfinishedContent(why, { note }), confidential: false });
	// A tool reports its own failure to record that.
	await toolNamed(run, call.name)
		?.declined?.(structuredClone(call.arguments), ctx, why)
		.catch(() => {});
}

/** Runs the calls of the latest reply that have no result. Gives false when one has to wait for an operator. */
export async function runOpenCalls(run: LiveRun): Promise<boolean> {
	const { agent, session, history, signal } = run;
	for (const call of session.openCalls) {
		const { state } = history;
		const approval = state.answer?.shown[0] && session.approvals.findLast(({ resolved }) => resolved);
		if (approval && !approval.approved) {
			await decline(run, call, approval.expired ? 'approval_expired' : 'denied_by_operator', approval);
			continue;
		}
		await run.beforeStep();
		const tool = toolNamed(run, call.name);
		if (!tool) {
			await answer(run, call, { content: unknownToolContent(call.name), confidential: false });
			continue;
		}
		const held = await untilAborted(signal, () => holdOf(run, call, state));
		if (held) {
			await session.saveApproval(await untilAborted(signal, () => approvalFor(run, held)));
			return false;
		}
		const ctx = contextOf(run, call, state);
		if (approval) Object.assign(ctx, { approved: true, approvedBy: approval.resolvedBy, approvalId: approval.id });
		const outcome = await untilAborted(signal, () => execute(tool, call, ctx, agent.settings.maxToolResultBytes));
		await answer(run, call, { ...outcome, ...(approval && { approved: true }) });
	}
	return true;
}

/** The call that may have been under way. Its tool may have something to show for it. */
async function cutOff(run: Run, call: ToolCall, why: Unfinished): Promise<Outcome> {
	const ctx = contextOf({ ...run, signal: undefined }, call, run.history.state);
	const { result, ...label } = (await toolNamed(run, call.name)?.salvage?.(call.arguments, ctx)) ?? {};
	return {
		content: unfinishedContent(why, { result }),
		mayHaveRun: true,
		confidential: false,
		...label,
	};
}

/** Leaves no call without a result and no approval open, so that the conversation can go on. Gives those approvals. */
export async function closeOpenCalls(run: Run, why: Unfinished, resolvedBy?: string): Promise<Approval[]> {
	const { session, history } = run;
	const resolution = { resolved: true, approved: false, cancelled: true, resolvedAt: Date.now(), resolvedBy };
	const closed = session.approvals.filter(({ resolved }) => !resolved).map((each) => ({ ...each, ...resolution }));
	for (const approval of closed) await session.saveApproval(approval);
	const notRun = why === 'interrupted' ? 'not_run' : why;
	for (const [position, call] of session.openCalls.entries()) {
		const { answer: given } = history.state;
		const denied = given?.shown[0] && !given.approved;
		if (position === 0 && closed[0]) await decline(run, call, notRun, closed[0]);
		// Calls run one at a time, so only the first can have been under way.
		else if (position === 0 && !denied) await answer(run, call, await cutOff(run, call, why));
		else await answer(run, call, { content: unfinishedContent(notRun), confidential: false });
	}
	return closed;
}
