import { randomUUID } from 'node:crypto';
import { BROWSE, HTTP_FETCH } from '../../../utility/hdbTerms.ts';
import { isRecord, messageOf } from '../../../utility/values.ts';
import type { AgentTool, Approval, HeldCall, Hold, ToolCall, ToolContext } from '../../types.ts';
import { contextOf, toolNamed, type Run } from '../run.ts';
import type { Session } from '../session.ts';

/** An operator's answer for one call, and the objections that they were shown for it. */
export interface Grant {
	approval: Approval;
	objections: readonly string[];
}

const DESTRUCTIVE = 'destructive';
/** The objection of an operator's own tool. */
const TOOLS_OWN = 'approvalReason';

/** An approval from 0.2.0 or before has no list. One for a fetch names its settings first, ahead of any outside text. */
function objectionsOf({ objections, toolName, reason }: HeldCall): readonly string[] {
	if (objections) return objections;
	if (toolName !== HTTP_FETCH) return [DESTRUCTIVE, TOOLS_OWN];
	const [, settings = ''] = /^\S+ to \S+ needs approval \(([^)]*)\)/.exec(reason) ?? [];
	return settings.split(', ').map((setting) => setting.replace('agent.httpFetch.', ''));
}

/** The answer that covers the first open call. Calls count by position, since a model may repeat an id. */
export function grantFor({ approvals, messages }: Session): Grant | undefined {
	const approval = approvals.at(-1);
	if (!approval?.resolved || approval.position === undefined) return undefined;
	if (approval.position === messages.length) return { approval, objections: objectionsOf(approval) };

	const queuedAt = (position: number): HeldCall | undefined =>
		approval.queued?.find((call) => call.position === position);
	const queued = approval.all && queuedAt(messages.length);
	if (!queued) return undefined;
	// How long a confidential read took would show in when this request arrives, and the approver did not see that read.
	const first = approval.position + 1;
	const unseen = messages.slice(first).some((message, at) => message.confidential && !queuedAt(first + at));
	return unseen ? undefined : { approval, objections: objectionsOf(queued) };
}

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
export async function holdOf(run: Run, call: ToolCall, grant?: Grant): Promise<HeldCall | undefined> {
	const tool = toolNamed(run, call.name);
	if (!tool || !isRecord(call.arguments)) return undefined;
	const answered = !tool.hold && grant?.objections.includes(TOOLS_OWN);
	const own = answered ? undefined : await toolsHold(tool, call, contextOf(run, call));
	const destructive = tool.destructive && !run.agent.settings.autoApprove;
	const objections = [...(destructive ? [DESTRUCTIVE] : []), ...(own?.objections ?? [])];
	if (objections.every((objection) => grant?.objections.includes(objection))) return undefined;
	const reason = [destructive && `${call.name} is a destructive tool`, own?.reason].filter(Boolean).join('; ');
	return { toolName: call.name, arguments: call.arguments, toolCallId: call.id, ...own, reason, objections };
}

/** The question for the first open call. Its queue ends at a call of another tool, whose result may be confidential. */
export async function approvalFor(run: Run, held: HeldCall): Promise<Approval> {
	const { session, history } = run;
	const position = session.messages.length;
	const queued: NonNullable<Approval['queued']> = [];
	for (const [index, call] of session.openCalls.slice(1).entries()) {
		if ((call.name !== HTTP_FETCH && call.name !== BROWSE) || !toolNamed(run, call.name)?.hold) break;
		const later = await holdOf(run, call);
		if (later) queued.push({ ...later, position: position + index + 1 });
	}
	const read = run.agent.policy?.dataGuard ? { read: [...history.read] } : {};
	return { id: randomUUID(), ...held, ...read, ...(queued.length > 0 && { queued }), position, createdAt: Date.now() };
}
