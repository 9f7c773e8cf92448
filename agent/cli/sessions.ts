import { shorten } from '../../utility/text.ts';
import type { SessionSummary } from '../operations/replies.ts';
import type { Approval } from '../types.ts';
import type { EndpointOptions } from './endpoint.ts';
import { FINE, type ExitCode } from './exit.ts';
import { operationsClient } from './operationsClient.ts';
import type { Span } from './output.ts';
import { readSession } from './readSession.ts';
import type { Shell } from './shell.ts';
import { tableOn, timeCell } from './table.ts';
import { openApprovals, showApproval, Transcript } from './transcript.ts';

export interface SessionOptions extends EndpointOptions {
	json?: boolean;
}

const HEADINGS = ['UPDATED', 'SESSION', 'USER', 'STATUS', 'MESSAGES', 'DETAIL'];
const MAX_DETAIL = 200;

function rowOf(row: SessionSummary): Span[] {
	const { updatedAt, session_id, user, status, messageCount, lastError } = row;
	const [approval] = openApprovals(row);
	const detail = approval ? `${approval.toolName}: ${approval.reason}` : (lastError ?? '-');
	return [
		timeCell(updatedAt),
		session_id,
		user,
		approval ? ['yellow', status] : status,
		String(messageCount),
		shorten(detail, MAX_DETAIL),
	];
}

export async function sessions(
	shell: Shell,
	options: SessionOptions & { status?: string; limit: number }
): Promise<ExitCode> {
	const { status, limit } = options;
	const operate = operationsClient(shell, options);
	const reply = await operate<{ sessions: SessionSummary[] }>(
		'list_agent_sessions',
		{ status, limit, summary: true },
		'sessions'
	);

	if (options.json) shell.stdout.json(reply);
	else {
		tableOn(shell.stdout, HEADINGS)(reply.sessions.map(rowOf));
		if (reply.sessions.length === 0) shell.stderr.line('no conversation matches');
		if (reply.sessions.length === limit)
			shell.stderr.line(`these are the latest ${limit}, and there may be more; see --limit`);
	}
	return FINE;
}

function answerSpans({ approved, resolvedBy, resolvedAt, trustHost, host, toolName, reason }: Approval): Span[] {
	const parts = [
		resolvedBy && ` by ${resolvedBy}`,
		resolvedAt && ` at ${timeCell(resolvedAt)}`,
		trustHost && `, trusting ${host}`,
	];
	return [
		approved ? ['green', 'approved'] : ['red', 'not approved'],
		parts.filter(Boolean).join(''),
		`: ${toolName}: ${reason}`,
	];
}

export async function show(shell: Shell, options: SessionOptions, session_id: string): Promise<ExitCode> {
	const { stdout } = shell;
	const row = await readSession(operationsClient(shell, options), session_id);
	if (options.json) {
		stdout.json(row);
		return FINE;
	}

	stdout.line(['bold', `session ${row.session_id}`], ` of ${row.user}, ${row.status} at ${timeCell(row.updatedAt)}`);
	const transcript = new Transcript(stdout);
	for (const message of row.messages) {
		const { role, content, toolCalls, confidential } = message;
		if (role === 'tool' || toolCalls?.length) transcript.step(message);
		else {
			stdout.line(['bold', role === 'user' ? `${confidential ? 'confidential ' : ''}prompt` : 'answer']);
			stdout.quote(content);
		}
	}
	for (const approval of row.pendingApprovals) if (approval.resolved) stdout.line(...answerSpans(approval));
	for (const approval of openApprovals(row)) showApproval(stdout, approval);
	if (row.lastError) stdout.error(row.lastError);
	return FINE;
}
