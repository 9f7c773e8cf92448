import type { Approval } from '../types.ts';
import { Answers, isYes } from './answers.ts';
import { FINE, UsageError, type ExitCode } from './exit.ts';
import { operationsClient, type Operate } from './operationsClient.ts';
import { readState } from './readSession.ts';
import type { SessionOptions } from './sessions.ts';
import type { Shell } from './shell.ts';
import { openApprovals, showAnswer, showApproval } from './transcript.ts';

export interface ApproveOptions extends SessionOptions {
	trustHost?: boolean;
	yes?: boolean;
}

async function waitingApproval(operate: Operate, session_id: string, id: string | undefined): Promise<Approval> {
	const row = await readState(operate, session_id);
	const [approval] = openApprovals(row);
	if (!approval) throw new Error(`conversation ${session_id} waits for no approval; it is ${row.status}`);
	if (id !== undefined && id !== approval.id) {
		throw new Error(`conversation ${session_id} waits for the approval ${approval.id}, and not for ${id}`);
	}
	return approval;
}

async function answer(shell: Shell, operate: Operate, fields: object, json: boolean | undefined): Promise<ExitCode> {
	const resolved = await operate<Approval>('approve_agent_action', fields, 'id');
	if (json) shell.stdout.json(resolved);
	else showAnswer(shell.stdout, resolved);
	return FINE;
}

export async function approve(
	shell: Shell,
	options: ApproveOptions,
	session_id: string,
	id?: string
): Promise<ExitCode> {
	const { trustHost, json } = options;
	const operate = operationsClient(shell, options);
	const approval = await waitingApproval(operate, session_id, id);
	// A script that names no approval would approve whatever happens to be waiting.
	const asking = !options.yes && (id === undefined || shell.stdin.isTTY === true);
	showApproval(asking || json ? shell.stderr : shell.stdout, approval);
	if (trustHost && !approval.host) {
		throw new UsageError(
			'--trust-host is only for a request that the data guard holds, and this one waits for another reason'
		);
	}

	const question = trustHost ? `Approve, and let this conversation send anything to ${approval.host}?` : 'Approve?';
	if (asking && !isYes(await new Answers(shell).ask(question, '[y/N]'))) {
		throw new Error(
			`not approved, so it still waits; answer y, give --yes, or name the approval ${approval.id} in a script`
		);
	}
	return answer(shell, operate, { session_id, approval_id: approval.id, approved: true, trust_host: trustHost }, json);
}

export async function deny(shell: Shell, options: SessionOptions, session_id: string, id?: string): Promise<ExitCode> {
	const operate = operationsClient(shell, options);
	const approval = await waitingApproval(operate, session_id, id);
	return answer(shell, operate, { session_id, approval_id: approval.id, approved: false }, options.json);
}
