import type { ApprovalReply, SessionSummary, WaitingApproval } from '../operations/replies.ts';
import type { OpenApproval } from './approvalView.ts';
import { ambiguous, isWholeId, normalizeId, sessionId } from './ids.ts';
import { unlessStatus, type Operate } from './operationsClient.ts';
import { pages } from './pages.ts';
import { readState } from './readSession.ts';

export function openApproval({ session_id, user, status, pendingApprovals }: SessionSummary): OpenApproval | undefined {
	const approval = status === 'awaiting_approval' ? pendingApprovals.find(({ resolved }) => !resolved) : undefined;
	return approval && { ...approval, approval_id: approval.id, session_id, user };
}

function getApproval(operate: Operate, approval_id: string, session_id?: string): Promise<ApprovalReply> {
	return operate<ApprovalReply>('get_agent_approval', { approval_id, session_id }, 'approval_id');
}

/** Adds what only an approver is told: the whole prompts, the expiry, and whether they may answer. None once it has ended. */
export async function withDetails(operate: Operate, approval: OpenApproval): Promise<OpenApproval | undefined> {
	const reply = await unlessStatus(getApproval(operate, approval.id, approval.session_id), 403);
	if (!reply) return { ...approval, mayAnswer: false };
	return reply.outcome ? undefined : reply;
}

async function noneWaits(operate: Operate, id: string): Promise<Error> {
	// An approver may have no right to look.
	const row = await sessionId(operate, id)
		.then((whole) => readState(operate, whole))
		.catch(() => undefined);
	if (row && !openApproval(row)) {
		return new Error(`conversation ${row.session_id} waits for no approval; it is ${row.status}`);
	}
	return new Error(`no approval waits under the id ${id}; one that has ended is found by its whole id`);
}

/** The one whose conversation's id starts with `id`, or else, with `either`, whose own does. */
async function waitingUnder(operate: Operate, id: string, either: boolean): Promise<WaitingApproval> {
	const matches: WaitingApproval[] = [];
	for await (const { approvals } of pages(operate, 'approvals', isWholeId(id) ? { session_id: id } : {})) {
		matches.push(...approvals.filter((each) => each.session_id.startsWith(id) || (either && each.id.startsWith(id))));
	}
	const names = matches.map((each) => `${each.session_id} (approval ${each.id})`);
	if (names.length > 1) throw ambiguous(id, names);
	if (!matches[0]) throw await noneWaits(operate, id);
	return matches[0];
}

/**
 * Takes the start of a conversation's id and perhaps of its approval's, or the start of an approval's alone. `named`
 * says that the approval's was given. An approval's whole id also finds one that has ended.
 */
export async function findApproval(
	operate: Operate,
	first: string,
	second?: string
): Promise<{ approval: ApprovalReply; named: boolean }> {
	const [id, approvalId] = [normalizeId(first), second === undefined ? undefined : normalizeId(second)];
	const exact = isWholeId(approvalId ?? id) && (await unlessStatus(getApproval(operate, approvalId ?? id), 404));
	if (exact && (approvalId === undefined || exact.session_id.startsWith(id))) return { approval: exact, named: true };

	const match = await waitingUnder(operate, id, approvalId === undefined);
	if (approvalId !== undefined && !match.id.startsWith(approvalId)) {
		throw new Error(`conversation ${match.session_id} waits for the approval ${match.id}, and not for ${approvalId}`);
	}
	return {
		approval: match.promptsCut ? await getApproval(operate, match.id) : match,
		named: approvalId !== undefined || !match.session_id.startsWith(id),
	};
}
