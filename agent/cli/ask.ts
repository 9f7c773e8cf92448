import { setTimeout as delay } from 'node:timers/promises';
import { OperationError } from '../host.ts';
import type { Approval, SessionRow } from '../types.ts';
import { Answers } from './answers.ts';
import { findEndpoint, type EndpointOptions } from './endpoint.ts';
import { FAILED, FINE, UsageError, type ExitCode } from './exit.ts';
import { operationsClient, type Operate } from './operationsClient.ts';
import { stderr, stdout, warn } from './output.ts';
import { showApproval, showProgress } from './transcript.ts';

const POLL_MS = 200;

export interface AskOptions extends EndpointOptions {
	session?: string;
	json?: boolean;
}

interface Run {
	operate: Operate;
	session_id: string;
	/** How many messages the conversation had before this prompt. */
	earlier: number;
	interrupted: AbortSignal;
}

function readSession(operate: Operate, session_id: string): Promise<SessionRow> {
	return operate<SessionRow>('get_agent_session', { session_id }, 'messages');
}

async function decide({ operate, session_id, interrupted }: Run, approval: Approval, answers: Answers): Promise<void> {
	showApproval(approval);
	const approved = await answers.confirm('Approve?');
	if (interrupted.aborted) return;
	try {
		await operate<Approval>('approve_agent_action', { session_id, approval_id: approval.id, approved }, 'id');
		stderr.line(approved ? ['green', 'approved'] : ['red', 'denied']);
	} catch (error) {
		if (!(error instanceof OperationError && error.statusCode === 409)) throw error;
		// Someone else may have answered or cancelled while the question was open, and then the run has moved on.
		const { status, pendingApprovals } = await readSession(operate, session_id);
		const open = pendingApprovals.some(({ id, resolved }) => id === approval.id && !resolved);
		if (open && status === 'awaiting_approval') throw error;
		warn(`your answer was not used: ${error.message}`);
	}
}

/** Resolves with the conversation when the run has ended or has been cancelled. */
async function follow(run: Run): Promise<SessionRow> {
	const { operate, session_id, interrupted } = run;
	const answers = new Answers(interrupted);
	for (let shown = run.earlier; ;) {
		const cancelling = interrupted.aborted;
		if (cancelling) await operate<{ cancelled: boolean }>('cancel_agent_run', { session_id }, 'cancelled');
		const row = await readSession(operate, session_id);
		row.messages.slice(shown).forEach(showProgress);
		shown = row.messages.length;
		if (row.status !== 'running' && row.status !== 'awaiting_approval') return row;
		if (cancelling) return { ...row, status: 'aborted' };

		const approval = row.status === 'awaiting_approval' && row.pendingApprovals.find(({ resolved }) => !resolved);
		if (approval) await decide(run, approval, answers);
		else await delay(POLL_MS);
	}
}

function conclude({ session_id, status, lastError, messages }: SessionRow, json: boolean): ExitCode {
	const last = messages.at(-1);
	const answer = last?.role === 'assistant' && !last.toolCalls?.length ? last.content : null;
	// Reaching `maxTurns` completes a run with an error.
	const fine = status === 'completed' && !lastError;
	if (json) stdout.json({ session_id, status, answer, lastError, messages });
	else {
		stdout.quote(answer ?? '');
		if (status === 'aborted') stderr.line(['yellow', 'cancelled']);
		else if (!fine) stderr.line(['red', 'error:'], ` ${lastError ?? `the run ended as ${status}`}`);
	}
	return fine ? FINE : FAILED;
}

export async function ask(message: string, options: AskOptions): Promise<ExitCode> {
	if (message.trim() === '') throw new UsageError('the message is empty');
	const operate = operationsClient(findEndpoint(options, process.env));
	const earlier = options.session === undefined ? 0 : (await readSession(operate, options.session)).messages.length;

	// Before the prompt, so that no run starts which Ctrl-C would leave going. A second Ctrl-C ends the process.
	const interrupt = new AbortController();
	for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupt.abort());
	const prompt = { message, session_id: options.session };
	const { session_id } = await operate<{ session_id: string }>('agent_prompt', prompt, 'session_id');
	stderr.line(['dim', `session ${session_id}`]);

	const row = await follow({ operate, session_id, earlier, interrupted: interrupt.signal });
	return conclude({ ...row, messages: row.messages.slice(earlier) }, options.json === true);
}
