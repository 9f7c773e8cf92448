import { setTimeout as delay } from 'node:timers/promises';
import { OperationError } from '../host.ts';
import type { Approval, Message, SessionRow } from '../types.ts';
import { Answers, isYes } from './answers.ts';
import type { EndpointOptions } from './endpoint.ts';
import { FAILED, FINE, UsageError, type ExitCode } from './exit.ts';
import { operationsClient, type Operate } from './operationsClient.ts';
import { readSession, readState } from './readSession.ts';
import type { Shell } from './shell.ts';
import { openApprovals, showAnswer, showApproval, Transcript } from './transcript.ts';

const POLL_MS = 200;
/** Above the longest prompt that Harper takes. */
const MAX_INPUT_CHARS = 2_000_000;

export interface AskOptions extends EndpointOptions {
	session?: string;
	confidential?: boolean;
	json?: boolean;
}

interface Run {
	shell: Shell;
	operate: Operate;
	session_id: string;
	/** How many messages the conversation had before this prompt. */
	earlier: number;
	interrupted: AbortSignal;
}

async function decide(run: Run, approval: Approval, answers: Answers): Promise<void> {
	const { shell, operate, session_id, interrupted } = run;
	showApproval(shell.stderr, approval);
	const answer = await answers.ask('Approve?', approval.host ? `[y/N, or t to trust ${approval.host}]` : '[y/N]');
	if (interrupted.aborted) return;
	const trust_host = (approval.host !== undefined && answer === 't') || undefined;
	const fields = { session_id, approval_id: approval.id, approved: trust_host ?? isYes(answer), trust_host };
	try {
		showAnswer(shell.stderr, await operate<Approval>('approve_agent_action', fields, 'id'));
	} catch (error) {
		if (!(error instanceof OperationError && error.statusCode === 409)) throw error;
		// Someone else may have answered or cancelled while the question was open, and then the run has moved on.
		if (openApprovals(await readState(operate, session_id)).some(({ id }) => id === approval.id)) throw error;
		shell.stderr.warn(`your answer was not used: ${error.message}`);
	}
}

/** Resolves when the run has ended or has been cancelled, with the messages of this run alone. */
async function follow(run: Run): Promise<SessionRow> {
	const { shell, operate, session_id, earlier, interrupted } = run;
	const answers = new Answers(shell, interrupted);
	const transcript = new Transcript(shell.stderr);
	for (const messages: Message[] = []; ;) {
		const cancelling = interrupted.aborted;
		if (cancelling) await operate<{ cancelled: boolean }>('cancel_agent_run', { session_id }, 'cancelled');
		const row = await readSession(operate, session_id, earlier + messages.length);
		for (const message of row.messages) {
			transcript.step(message);
			messages.push(message);
		}
		if (row.status !== 'running' && row.status !== 'awaiting_approval') return { ...row, messages };
		if (cancelling) return { ...row, messages, status: 'aborted' };

		const [approval] = openApprovals(row);
		if (approval) await decide(run, approval, answers);
		else await delay(POLL_MS);
	}
}

function conclude({ stdout, stderr }: Shell, row: SessionRow, json: boolean): ExitCode {
	const { session_id, status, lastError, messages } = row;
	const last = messages.at(-1);
	const answer = last?.role === 'assistant' && !last.toolCalls?.length ? last.content : null;
	// Reaching `maxTurns` completes a run with an error.
	const fine = status === 'completed' && !lastError;
	if (json) stdout.json({ session_id, status, answer, lastError, messages });
	else {
		stdout.quote(answer ?? '');
		if (status === 'aborted') stderr.line(['yellow', 'cancelled']);
		else if (!fine) stderr.error(lastError ?? `the run ended as ${status}`);
	}
	return fine ? FINE : FAILED;
}

async function readInput({ stdin }: Shell): Promise<string> {
	let text = '';
	for await (const chunk of stdin.setEncoding('utf8')) {
		text += String(chunk);
		if (text.length > MAX_INPUT_CHARS) throw new UsageError('standard input is too long for a prompt');
	}
	return text.trim();
}

export async function ask(shell: Shell, options: AskOptions, given: string): Promise<ExitCode> {
	const message = given === '-' ? await readInput(shell) : given;
	if (message.trim() === '') throw new UsageError('the message is empty');
	const operate = operationsClient(shell, options);
	const earlier = options.session === undefined ? 0 : (await readState(operate, options.session)).messageCount;

	// Before the prompt, so that no run starts which Ctrl-C would leave going.
	const interrupted = shell.catchInterrupt();
	const prompt = { message, session_id: options.session, confidential: options.confidential };
	const { session_id } = await operate<{ session_id: string }>('agent_prompt', prompt, 'session_id');
	shell.stderr.line(['dim', `session ${session_id}`]);

	return conclude(shell, await follow({ shell, operate, session_id, earlier, interrupted }), options.json === true);
}
