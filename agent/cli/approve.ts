import { spellOut } from '../../utility/text.ts';
import type { ApprovalReply } from '../operations/replies.ts';
import { headline } from '../tools/holdText.ts';
import type { Approval } from '../tools/approval.ts';
import { Answers, isAll, isYes } from './answers.ts';
import { showAnswer, showApproval, showOutcome, showRecap, WHO_ANSWERS, type OpenApproval } from './approvalView.ts';
import { FINE, UsageError, type ExitCode } from './exit.ts';
import { operationsClient, type HarperOptions, type Operate } from './operationsClient.ts';
import { collectPages } from './pages.ts';
import { findApproval } from './readApprovals.ts';
import type { Shell } from './shell.ts';
import { tableOn, timeCell } from './table.ts';

interface AnswerOptions extends HarperOptions {
	all?: boolean;
	note?: string;
	trustHost?: boolean;
	yes?: boolean;
}

export interface Decision extends Pick<AnswerOptions, 'all' | 'note' | 'trustHost'> {
	approved: boolean;
}

const HEADINGS = ['SINCE', 'EXPIRES', 'APPROVAL', 'USER', 'QUEUED', 'REQUEST'];
const NOT_YOURS = `you prompted this conversation or gave its model a note, so someone else must answer (agent.selfApproval is false): ${WHO_ANSWERS}`;

export function sendDecision(operate: Operate, approval: OpenApproval, decision: Decision): Promise<Approval> {
	const { session_id, id: approval_id } = approval;
	const { approved, trustHost: trust_host, all, note } = decision;
	return operate<Approval>('approve_agent_action', { session_id, approval_id, approved, trust_host, all, note }, 'id');
}

function report({ stdout }: Shell, resolved: Approval, { json }: HarperOptions): ExitCode {
	if (json) stdout.json(resolved);
	else showAnswer(stdout, resolved);
	return FINE;
}

/** Gives whether the answer is for what is queued too. */
async function confirm(shell: Shell, approval: OpenApproval, { all, trustHost }: AnswerOptions): Promise<boolean> {
	const queued = approval.queued?.length ?? 0;
	const offersAll = queued > 0 && !all;
	const what = all && queued > 0 ? ` all ${queued + 1}` : '';
	const trust = trustHost ? `, and let this conversation send anything to ${approval.host}` : '';
	showRecap(shell.stderr, approval, { mayTrust: trustHost });
	const choices = offersAll ? `[y/N, or a for all ${queued + 1}]` : '[y/N]';
	const answer = await new Answers(shell).ask(`Approve${what}${trust}?`, choices);
	if (queued > 0 && isAll(answer)) return true;
	if (isYes(answer)) return all === true;
	throw new Error(
		`not approved, so it still waits; answer y, give --yes, or name the approval ${approval.id} in a script`
	);
}

export async function approve(
	shell: Shell,
	options: AnswerOptions,
	id: string,
	approvalId?: string
): Promise<ExitCode> {
	const operate = operationsClient(shell, options);
	const { approval, named } = await findApproval(operate, id, approvalId);
	// Harper tells a repeat of the same answer from one that comes too late.
	if (approval.outcome)
		return report(shell, await sendDecision(operate, approval, { ...options, approved: true }), options);
	// A script that names no approval would approve whatever happens to be waiting.
	const asking = !options.yes && (!named || shell.stdin.isTTY === true);
	showApproval(asking || options.json ? shell.stderr : shell.stdout, approval);
	if (!approval.mayAnswer) throw new Error(NOT_YOURS);
	if (options.trustHost && !approval.host) {
		throw new UsageError(
			'--trust-host is only for a request that the data guard holds, and this one waits for another reason'
		);
	}
	const all = asking ? await confirm(shell, approval, options) : options.all;
	return report(shell, await sendDecision(operate, approval, { ...options, all, approved: true }), options);
}

export async function deny(shell: Shell, options: AnswerOptions, id: string, approvalId?: string): Promise<ExitCode> {
	const operate = operationsClient(shell, options);
	const { approval } = await findApproval(operate, id, approvalId);
	if (!approval.mayAnswer && !approval.outcome) throw new Error(NOT_YOURS);
	return report(shell, await sendDecision(operate, approval, { ...options, approved: false }), options);
}

function rowOf(approval: OpenApproval): string[] {
	const { createdAt, expiresAt, id, user, queued = [] } = approval;
	const expires = expiresAt ? timeCell(expiresAt) : '-';
	return [timeCell(createdAt), expires, id, spellOut(user), String(queued.length), headline(approval)];
}

export async function approvals(
	shell: Shell,
	options: HarperOptions & { limit: number; brief?: boolean },
	id?: string
): Promise<ExitCode> {
	const { stdout, stderr } = shell;
	const operate = operationsClient(shell, options);
	const reply: { approvals: ApprovalReply[]; total: number } =
		id === undefined
			? await collectPages(operate, 'approvals', {}, options.limit)
			: { approvals: [(await findApproval(operate, id)).approval], total: 1 };
	const { approvals: listed, total } = reply;

	if (options.json) stdout.json(reply);
	else if (options.brief && !listed[0]?.outcome) tableOn(stdout, HEADINGS)(listed.map(rowOf));
	else {
		for (const [index, approval] of listed.entries()) {
			if (index > 0) stdout.line();
			showApproval(stdout, approval);
			if (approval.outcome) showOutcome(stdout, approval, approval.outcome);
			else if (!approval.mayAnswer) stdout.line(['yellow', NOT_YOURS]);
		}
	}
	if (total === 0 && !options.json) stderr.line('no approval waits');
	if (total > listed.length) stderr.line(`these are the oldest ${listed.length} of ${total}; see --limit`);
	return FINE;
}
