import { randomUUID } from 'node:crypto';
import { approvedObjections, step, type GuardState } from '../../../utility/gate/guard/step.ts';
import { BROWSE, HTTP_FETCH } from '../../../utility/hdbTerms.ts';
import { isRecord, messageOf } from '../../../utility/values.ts';
import type { AgentTool, ToolContext } from '../../tools/tool.ts';
import type { Approval, HeldCall, Hold } from '../../tools/approval.ts';
import type { ToolCall } from '../../model/message.ts';
import { contextOf, toolNamed, type Run } from '../run.ts';

const DESTRUCTIVE = 'destructive';
/** The objection of an operator's own tool. */
const TOOLS_OWN = 'approvalReason';

async function toolsHold(tool: AgentTool, call: ToolCall, ctx: ToolContext): Promise<Hold | undefined> {
	try {
		if (tool.hold) return await tool.hold(structuredClone(call.arguments), ctx);
		const reason = await tool.approvalReason?.(structuredClone(call.arguments), ctx);
		return reason === undefined ? undefined : { reason, objections: [TOOLS_OWN] };
	} catch (error) {
		const reason = `${call.name} could not tell whether this call needs approval: ${messageOf(error)}`;
		return { reason, objections: [TOOLS_OWN] };
	}
}

/** Why a call must wait, unless an approver has been shown every objection to it and has let it go. */
export async function holdOf(run: Run, call: ToolCall, state: GuardState): Promise<HeldCall | undefined> {
	const tool = toolNamed(run, call.name);
	if (!tool || !isRecord(call.arguments)) return undefined;
	const approved = approvedObjections(state);
	const answered = !tool.hold && approved.includes(TOOLS_OWN);
	// Judged as if nobody had answered, so that a new question has every objection.
	const own = answered ? undefined : await toolsHold(tool, call, contextOf(run, call, { ...state, answer: undefined }));
	const destructive = tool.destructive && !run.agent.settings.autoApprove;
	const objections = [...(destructive ? [DESTRUCTIVE] : []), ...(own?.objections ?? [])];
	if (objections.every((objection) => approved.includes(objection))) return undefined;
	const reason = [destructive && `${call.name} is a destructive tool`, own?.reason].filter(Boolean).join('; ');
	return { toolName: call.name, arguments: call.arguments, toolCallId: call.id, ...own, reason, objections };
}

/** The question for the first open call. Its queue ends at a call of another tool, whose result may be confidential. */
export async function approvalFor(run: Run, held: HeldCall): Promise<Approval> {
	const { session, history } = run;
	const position = session.messages.length;
	const afterIt = { ...step(history.state, { type: 'result', confidential: false }), answer: undefined };
	const queued: NonNullable<Approval['queued']> = [];
	for (const [index, call] of session.openCalls.slice(1).entries()) {
		if ((call.name !== HTTP_FETCH && call.name !== BROWSE) || !toolNamed(run, call.name)?.hold) break;
		const later = await holdOf(run, call, afterIt);
		if (later) queued.push({ ...later, position: position + index + 1 });
	}
	const read = run.agent.policy?.dataGuard ? { read: history.read() } : {};
	return { id: randomUUID(), ...held, ...read, ...(queued.length > 0 && { queued }), position, createdAt: Date.now() };
}
