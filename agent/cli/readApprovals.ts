import { OperationError } from '../host.ts';
import type { ApprovalList, SessionSummary } from '../operations/replies.ts';
import type { OpenApproval } from './approvalView.ts';
import { ambiguous, normalizeId, sessionId } from './ids.ts';
import { unlessStatus, type Operate } from './operationsClient.ts';
import { MAX_LIMIT } from './optionValues.ts';
import { listSessions, readState } from './readSession.ts';

/** What a node of 0.2.0 answers to an operation that it lacks. */
const UNKNOWN_OPERATION = [400, 404];

function list(operate: Operate, fields: object): Promise<ApprovalList | undefined> {
	return unlessStatus(operate<ApprovalList>('list_agent_approvals', fields, 'approvals'), ...UNKNOWN_OPERATION);
}

export function openApproval({ session_id, user, status, pendingApprovals }: SessionSummary): OpenApproval | undefined {
	const approval = status === 'awaiting_approval' ? pendingApprovals.find(({ resolved }) => !resolved) : undefined;
	return approval && { ...approval, approval_id: approval.id, session_id, user };
}

/** Oldest first. */
export async function waitingApprovals(
	operate: Operate,
	limit?: number
): Promise<{ approvals: OpenApproval[]; total: number }> {
	const reply = await list(operate, { limit });
	if (reply) return reply;
	const rows = await listSessions(operate, { status: 'awaiting_approval', limit: MAX_LIMIT });
	const approvals = rows.flatMap((row) => openApproval(row) ?? []).reverse();
	return { approvals: approvals.slice(0, limit), total: approvals.length };
}

/** Adds what only an approver is told: the whole prompts, the expiry, and whether they may answer. None once it has ended. */
export async function withDetails(operate: Operate, approval: OpenApproval): Promise<OpenApproval | undefined> {
	try {
		const reply = await list(operate, { session_id: approval.session_id, approval_id: approval.id });
		return reply ? reply.approvals[0] : approval;
	} catch (error) {
		if (error instanceof OperationError && error.statusCode === 403) return { ...approval, mayAnswer: false };
		throw error;
	}
}

async function noneWaits(operate: Operate, id: string): Promise<Error> {
	// An approver may have no right to look.
	const row = await sessionId(operate, id)
		.then((whole) => readState(operate, whole))
		.catch(() => undefined);
	if (row && !openApproval(row)) {
		return new Error(`conversation ${row.session_id} waits for no approval; it is ${row.status}`);
	}
	return new Error(`no approval waits under the id ${id}; it may have been answered, or have expired`);
}

/**
 * Takes the start of a conversation's id and perhaps of its approval's, or the start of an approval's alone. `named`
 * says that the approval's was given.
 */
export async function findApproval(
	operate: Operate,
	first: string,
	second?: string
): Promise<{ approval: OpenApproval; named: boolean }> {
	const [id, approvalId] = [normalizeId(first), second === undefined ? undefined : normalizeId(second)];
	const matches = (await waitingApprovals(operate)).approvals.filter(
		(each) => each.session_id.startsWith(id) || (approvalId === undefined && each.id.startsWith(id))
	);
	if (matches.length === 0) throw await noneWaits(operate, id);
	if (matches.length > 1) {
		throw ambiguous(
			id,
			matches.map((each) => `${each.session_id} (approval ${each.id})`)
		);
	}
	const match = matches[0]!;
	if (approvalId !== undefined && !match.id.startsWith(approvalId)) {
		throw new Error(`conversation ${match.session_id} waits for the approval ${match.id}, and not for ${approvalId}`);
	}
	return {
		approval: (match.promptsCut && (await withDetails(operate, match))) || match,
		named: approvalId !== undefined || !match.session_id.startsWith(id),
	};
}
