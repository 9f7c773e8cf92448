import { setTimeout as delay } from 'node:timers/promises';
import { PACKAGE_NAME } from '../../utility/version.ts';
import { OperationError } from '../host.ts';
import type { SessionReply } from '../operations/replies.ts';
import type { Message, SessionStatus } from '../conversation/rows.ts';
import { Answers, isAll, isYes } from './answers.ts';
import { showAnswer, showApproval, showRecap, WHO_ANSWERS, type OpenApproval } from './approvalView.ts';
import { sendDecision } from './approve.ts';
import { FAILED, FINE, UsageError, WAITING, type ExitCode } from './exit.ts';
import { sessionId } from './ids.ts';
import { operationsClient, type HarperOptions, type Operate } from './operationsClient.ts';
import { openApproval, withDetails } from './readApprovals.ts';
import { readSession, readState, type LongPoll } from './readSession.ts';
import type { Shell } from './shell.ts';
import { Transcript } from './transcript.ts';

/** Between polls that bring nothing, as while an overdue approval is not yet stored as expired. */
const POLL_MS = 200;
/** Above the longest prompt that Harper takes. */
const MAX_INPUT_CHARS = 2_000_000;

export interface AskOptions extends HarperOptions {
	session?: string;
	confidential?: boolean;
	/** False leaves an approval waiting. */
	input: boolean;
}

interface FollowedRun {
	shell: Shell;
	options: AskOptions;
	operate: Operate;
	session_id: string;
	/** How many messages the conversation had before this prompt. */
	earlier: number;
	interrupted: AbortSignal;
}

/** Gives whether this answer was the one that counted. */
async function decide(
	{ shell, operate, interrupted }: FollowedRun,
	approval: OpenApproval,
	answers: Answers
): Promise<boolean> {
	const { id, session_id, host, queued = [] } = approval;
	const choices = ['y/N', queued.length > 0 && `a for all ${queued.length + 1}`, host && `t to trust ${host}`];
	showRecap(shell.stderr, approval, { mayTrust: true });
	const answer = await answers.ask('Approve?', `[${choices.filter(Boolean).join(', or ')}]`);
	if (interrupted.aborted) return false;
	if (answer === undefined) {
		shell.stderr.warn('denying it, because standard input has ended; with --no-input it would be left waiting');
	}
	const trustHost = (host !== undefined && answer === 't') || undefined;
	const all = queued.length > 0 && isAll(answer);
	const approved = trustHost || all || isYes(answer);
	try {
		showAnswer(shell.stderr, await sendDecision(operate, approval, { approved, trustHost, all }));
		return true;
	} catch (error) {
		if (!(error instanceof OperationError && error.statusCode === 409)) throw error;
		// Someone else may have answered or cancelled while the question was open, and then the run has moved on.
		if (openApproval(await readState(operate, session_id))?.id === id) throw error;
		shell.stderr.warn(`your answer was not used: ${error.message}`);
		return false;
	}
}

function explainWait({ shell: { stderr }, options }: FollowedRun, { id, session_id, mayAnswer }: OpenApproval): void {
	const who =
		mayAnswer === false
			? `you may not answer this, so someone else must: ${WHO_ANSWERS}`
			: 'answer it with one of these';
	stderr.line(['yellow', 'waiting:'], ` ${who}`);
	const where = options.url === undefined ? '' : ` --url ${new URL(options.url).origin}`;
	for (const verb of ['approve', 'deny']) stderr.line(`  ${PACKAGE_NAME} ${verb} ${session_id} ${id}${where}`);
	if (!options.input) stderr.line(`then read on with: ${PACKAGE_NAME} show ${session_id}${where}`);
}

/** Resolves when the run has ended, has been cancelled or is left waiting, with the messages of this run alone. */
async function follow(run: FollowedRun): Promise<SessionReply> {
	const { shell, options, operate, session_id, earlier, interrupted: signal } = run;
	const [answers, transcript] = [new Answers(shell, signal), new Transcript(shell.stderr)];
	const messages: Message[] = [];
	/** The approval that was shown last. */
	let awaited: string | undefined;
	/** The approvals whose ending has been shown. */
	const told = new Set<string>();
	let promptsShown = false;
	for (let status: SessionStatus = 'running'; ;) {
		const cancelling = signal.aborted;
		if (cancelling) await operate<{ cancelled: boolean }>('cancel_agent_run', { session_id }, 'cancelled');
		const poll: LongPoll | undefined = cancelling ? undefined : { status, signal };
		const row: SessionReply | undefined = await readSession(operate, session_id, earlier + messages.length, poll).catch(
			(error: unknown) => {
				if (cancelling || !signal.aborted) throw error;
				return undefined;
			}
		);
		if (!row) continue;
		// Someone else may answer, with a note for the prompter, before any poll has seen the question.
		for (const ended of row.pendingApprovals) {
			if (!ended.resolved || ended.cancelled || told.has(ended.id) || (ended.position ?? 0) < earlier) continue;
			told.add(ended.id);
			showAnswer(shell.stderr, ended, { attributed: true });
		}
		for (const message of row.messages) {
			transcript.step(message);
			messages.push(message);
		}
		({ status } = row);
		if (status !== 'running' && status !== 'awaiting_approval') return { ...row, messages };
		if (cancelling) return { ...row, messages, status: 'aborted', errorCode: 'cancelled' };

		const open = openApproval(row);
		const approval = open && open.id !== awaited && (await withDetails(operate, open));
		if (!approval) {
			if (row.messages.length === 0) await delay(POLL_MS);
			continue;
		}
		showApproval(shell.stderr, promptsShown ? { ...approval, prompts: [] } : approval);
		promptsShown = true;
		if (!options.input || approval.mayAnswer === false) explainWait(run, approval);
		else if (await decide(run, approval, answers)) told.add(approval.id);
		if (!options.input) return { ...row, messages };
		awaited = approval.id;
	}
}

function conclude({ stdout, stderr }: Shell, row: SessionReply, json: boolean): ExitCode {
	const { session_id, status, lastError, messages } = row;
	const last = messages.at(-1);
	const answer = last?.role === 'assistant' && !last.toolCalls?.length ? last.content : null;
	const approval = openApproval(row);
	// Reaching `maxTurns` completes a run with an error.
	const fine = status === 'completed' && !lastError;
	if (json)
		stdout.json({
			session_id,
			status,
			answer,
			lastError,
			errorCode: row.errorCode,
			approval_id: approval?.id,
			messages,
		});
	else if (!approval) {
		stdout.quote(answer ?? '');
		if (status === 'aborted')
			stderr.line(['yellow', 'cancelled'], row.errorCode === 'cancelled' ? '' : `: ${lastError}`);
		else if (!fine) stderr.error(lastError ?? `the run ended as ${status}`);
	}
	if (approval) return WAITING;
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
	const continued = options.session === undefined ? undefined : await sessionId(operate, options.session);
	const earlier = continued === undefined ? 0 : (await readState(operate, continued)).messageCount;

	// Before the prompt, so that no run starts which Ctrl-C would leave going.
	const interrupted = shell.catchInterrupt();
	const prompt = { message, session_id: continued, confidential: options.confidential };
	const { session_id } = await operate<{ session_id: string }>('agent_prompt', prompt, 'session_id');
	shell.stderr.line(['dim', `session ${session_id}`]);

	const row = await follow({ shell, options, operate, session_id, earlier, interrupted });
	return conclude(shell, row, options.json === true);
}
