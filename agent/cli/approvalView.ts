import { spellOut } from '../../utility/text.ts';
import type { WaitingApproval } from '../operations/replies.ts';
import { describeHold, headline, listSection, textSection, type Section } from '../tools/describeHold.ts';
import type { Approval } from '../types.ts';
import type { Output } from './output.ts';
import { timeCell } from './table.ts';

/** Only `list_agent_approvals` gives the prompts, the expiry and `mayAnswer`. */
export type OpenApproval = Approval & Pick<WaitingApproval, 'session_id' | 'user'> & Partial<WaitingApproval>;

export const WHO_ANSWERS = 'a super user, or a user whose role is in agent.approvers';

export function showSections(output: Output, sections: readonly Section[]): void {
	for (const { label, lines } of sections) {
		output.line(['dim', `${label}:`]);
		output.quoteLines(lines);
	}
}

function background({ prompts = [], promptsCut, read }: OpenApproval): Section[] {
	const cut = promptsCut ? ", perhaps shortened (give the approval's id for all of it)" : '';
	const sections = prompts.map((prompt, index) =>
		textSection(`prompt${prompts.length > 1 ? ` ${index + 1} of ${prompts.length}` : ''}${cut}`, prompt)
	);
	return read?.length ? [...sections, listSection('confidential reads', read)] : sections;
}

export function showApproval(output: Output, approval: OpenApproval): void {
	const { id, session_id, user, createdAt, expiresAt, queued = [] } = approval;
	output.line(['yellow', 'approval needed: '], ['bold', headline(approval)], spellOut(` (approval ${id})`));
	output.line(['dim', 'session:'], spellOut(` ${session_id} of ${user}`));
	if (createdAt) output.line(['dim', 'waiting since:'], ` ${timeCell(createdAt)}`);
	if (expiresAt) output.line(['dim', 'expires:'], ` ${timeCell(expiresAt)}`);
	showSections(output, [...background(approval), ...describeHold(approval)]);
	for (const [index, call] of queued.entries()) {
		output.line(['yellow', `queued ${index + 1} of ${queued.length}: `], ['bold', headline(call)]);
		showSections(output, describeHold(call));
	}
}

/** Goes just before a question, since a long request pushes its own first line off the screen. */
export function showRecap(output: Output, approval: OpenApproval): void {
	output.line('this request: ', ['bold', headline(approval)]);
	const queued = new Set(approval.queued?.map(headline));
	if (queued.size > 0) output.line('queued after it: ', ['bold', [...queued].join(', ')]);
}

/** Says how an approval ended. `attributed` adds who answered, when, and for what. */
export function showAnswer(output: Output, approval: Approval, { attributed = false } = {}): void {
	const { approved, expired, resolvedBy, resolvedAt, all, queued, trustHost, host, note } = approval;
	const parts = [
		attributed && !expired && resolvedBy && ` by ${spellOut(resolvedBy)}`,
		attributed && resolvedAt && ` at ${timeCell(resolvedAt)}`,
		attributed && `: ${headline(approval)}`,
		all && queued && `, with the ${queued.length} queued`,
		trustHost && `, and ${spellOut(host ?? '')} is trusted for the rest of this conversation`,
	];
	// A cancel and the stop end an approval too.
	const refused = attributed ? 'not approved' : 'denied';
	output.line(
		approved ? ['green', 'approved'] : ['red', expired ? 'expired' : refused],
		parts.filter(Boolean).join('')
	);
	if (attributed && note) showSections(output, [textSection('note', note)]);
}
