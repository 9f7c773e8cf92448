import { shorten } from '../../utility/text.ts';
import type { SessionSummary } from '../operations/replies.ts';
import { headline, linesOf } from '../tools/holdText.ts';
import { showAnswer, showApproval } from './approvalView.ts';
import { FINE, type ExitCode } from './exit.ts';
import { sessionId } from './ids.ts';
import { operationsClient, type HarperOptions } from './operationsClient.ts';
import type { Span } from './output.ts';
import { openApproval, withDetails } from './readApprovals.ts';
import { listSessions, readSession } from './readSession.ts';
import type { Shell } from './shell.ts';
import { tableOn, timeCell } from './table.ts';
import { Transcript } from './transcript.ts';

interface ListOptions extends HarperOptions {
	status?: string;
	user?: string;
	parent?: string;
	side?: boolean;
	search?: string;
	since?: number;
	until?: number;
	limit: number;
}

const HEADINGS = ['UPDATED', 'SESSION', 'USER', 'STATUS', 'MESSAGES', 'DETAIL'];
const MAX_DETAIL = 200;

function rowOf(row: SessionSummary): Span[] {
	const { updatedAt, session_id, user, status, messageCount, lastError, errorCode } = row;
	const approval = openApproval(row);
	const detail = approval ? headline(approval) : (lastError ?? '-');
	return [
		timeCell(updatedAt),
		session_id,
		user,
		errorCode === 'max_turns' ? ['yellow', errorCode] : approval ? ['yellow', status] : status,
		String(messageCount),
		shorten(detail, MAX_DETAIL),
	];
}

export async function sessions(shell: Shell, options: ListOptions): Promise<ExitCode> {
	const { status, user, side, search, since, until, limit } = options;
	const operate = operationsClient(shell, options);
	const parent = options.parent === undefined ? undefined : await sessionId(operate, options.parent);
	const filters = { status, user, parent, side, search, since, until };
	const { sessions: rows, next } = await listSessions(operate, filters, limit);

	if (options.json) shell.stdout.json({ sessions: rows });
	else {
		tableOn(shell.stdout, HEADINGS)(rows.map(rowOf));
		if (rows.length === 0) shell.stderr.line('no conversation matches');
		if (next) shell.stderr.line(`these are the latest ${limit}, and there may be more; see --limit`);
	}
	return FINE;
}

export async function show(shell: Shell, options: HarperOptions, id: string): Promise<ExitCode> {
	const { stdout } = shell;
	const operate = operationsClient(shell, options);
	const row = await readSession(operate, await sessionId(operate, id));
	if (options.json) {
		stdout.json(row);
		return FINE;
	}

	stdout.line(['bold', `session ${row.session_id}`], ` of ${row.user}, ${row.status} at ${timeCell(row.updatedAt)}`);
	if (row.parent) stdout.line(`a side conversation of ${row.parent}`);
	const transcript = new Transcript(stdout);
	for (const message of row.messages) {
		const { role, content, toolCalls, confidential, previousEnding } = message;
		if (previousEnding) stdout.error(previousEnding.lastError);
		if (role === 'tool' || toolCalls?.length) transcript.step(message);
		else if (role === 'user') {
			const label = confidential ? 'confidential prompt' : 'prompt';
			stdout.line(['bold', label]);
			stdout.quoteLines(linesOf({ label, text: content }));
		} else {
			stdout.line(['bold', 'answer']);
			stdout.quote(content);
		}
	}
	for (const approval of row.pendingApprovals)
		if (approval.resolved) showAnswer(stdout, approval, { attributed: true });
	const open = openApproval(row);
	// The prompts stand above.
	if (open) showApproval(stdout, { ...open, ...(await withDetails(operate, open)), prompts: [] });
	if (row.lastError) stdout.error(row.lastError);
	return FINE;
}

export async function cancel(shell: Shell, options: HarperOptions, id: string): Promise<ExitCode> {
	const operate = operationsClient(shell, options);
	const session_id = await sessionId(operate, id);
	const reply = await operate<{ cancelled: boolean }>('cancel_agent_run', { session_id }, 'cancelled');
	if (options.json) shell.stdout.json({ session_id, ...reply });
	else if (reply.cancelled) shell.stdout.line(['green', 'cancelled:'], ` ${session_id}`);
	else shell.stdout.line(`nothing to cancel: ${session_id} neither runs nor waits`);
	return FINE;
}
