import { spellOut } from '../../utility/text.ts';
import type { WaitingApproval } from '../operations/replies.ts';
import { freedByTrust, mayAskAgain, type Section } from '../tools/describeHold.ts';
import { describeDelivery, describeEnding, endingOf, type ApprovalOutcome } from '../tools/describeOutcome.ts';
import { headline, holdSections, linesOf } from '../tools/holdText.ts';
import type { Approval, HeldCall } from '../tools/approval.ts';
import type { Output } from './output.ts';
import { timeCell } from './table.ts';

/** Only an approver is given the prompts, the expiry and `mayAnswer`. */
export type OpenApproval = Approval & Pick<WaitingApproval, 'session_id' | 'user'> & Partial<WaitingApproval>;

export const WHO_ANSWERS = 'a super user, or a user whose role is in agent.approvers';

function showSections(output: Output, sections: readonly Section[]): void {
	for (const section of sections) {
		output.line(['dim', `${section.label}:`]);
		output.quoteLines(linesOf(section));
	}
}

function showCall(output: Output, call: HeldCall): void {
	const { sections, hint } = holdSections(call);
	showSections(output, sections);
	output.line(['dim', hint]);
}

function background({ prompts = [], promptsCut, read }: OpenApproval): Section[] {
	const cut = promptsCut ? ", perhaps shortened (give the approval's id for more)" : '';
	const sections = prompts.map((text, index) => ({
		label: `Prompt${prompts.length > 1 ? ` ${index + 1} of ${prompts.length}` : ''}${cut}`,
		text,
	}));
	return read?.length ? [...sections, { label: 'Confidential data that it had read', items: read }] : sections;
}

export function showApproval(output: Output, approval: OpenApproval): void {
	const { id, session_id, user, createdAt, expiresAt, queued = [] } = approval;
	const state = approval.resolved ? 'no longer waits: ' : 'approval needed: ';
	output.line(['yellow', state], ['bold', headline(approval)], spellOut(` (approval ${id})`));
	output.line(['dim', 'session:'], spellOut(` ${session_id} of ${user}`));
	output.line(['dim', 'asked:'], ` ${timeCell(createdAt)}`);
	if (expiresAt && !approval.resolved) output.line(['dim', 'expires:'], ` ${timeCell(expiresAt)}`);
	showSections(output, background(approval));
	showCall(output, approval);
	for (const [index, call] of queued.entries()) {
		output.line(['yellow', `queued ${index + 1} of ${queued.length}: `], ['bold', headline(call)]);
		showCall(output, call);
	}
}

/** Goes just before a question, since a long request pushes its own first line off the screen. */
export function showRecap(output: Output, approval: OpenApproval, { mayTrust = false } = {}): void {
	output.line('this request: ', ['bold', headline(approval)]);
	const queued = new Set(approval.queued?.map(headline));
	if (queued.size > 0) output.line('queued after it: ', ['bold', [...queued].join(', ')]);
	const again = mayAskAgain(approval).length;
	if (again > 0) output.line(`${again} of those may ask again, since another call comes before`);
	const freed = mayTrust ? freedByTrust(approval) : [];
	if (freed.length > 0) {
		output.warn(`trust also lets ${freed.length} of those go: ${[...new Set(freed.map(headline))].join(', ')}`);
	}
}

/** Says how an approval ended. `attributed` adds who answered, when, and for what. */
export function showAnswer(output: Output, approval: Approval, { attributed = false } = {}): void {
	const { approved, resolvedBy, resolvedAt, all, queued, trustHost, host, note, noteToModel } = approval;
	const ending = describeEnding({ ending: endingOf(approval), by: attributed ? resolvedBy : undefined });
	const parts = [
		attributed && resolvedAt && ` at ${timeCell(resolvedAt)}`,
		attributed && `: ${headline(approval)}`,
		all && queued && `, with the ${queued.length} queued`,
		trustHost && `, and ${spellOut(host ?? '')} is trusted for the rest of this conversation`,
	];
	output.line(
		[approved ? 'green' : 'red', spellOut(ending[0]!.toLowerCase() + ending.slice(1))],
		parts.filter(Boolean).join('')
	);
	if (note) showSections(output, [{ label: `Note for the ${noteToModel ? 'model' : 'prompter'}`, text: note }]);
}

export function showOutcome(output: Output, approval: Approval, { deliveries, next }: ApprovalOutcome): void {
	showAnswer(output, approval, { attributed: true });
	for (const [index, call] of [approval, ...(approval.queued ?? [])].entries()) {
		output.line(['bold', headline(call)], `: ${describeDelivery(deliveries[index]!, call)}`);
	}
	if (next) output.line(`the conversation now waits for the approval ${next}`);
}
