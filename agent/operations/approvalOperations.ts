import { yieldToEventLoop } from '../../utility/yielding.ts';
import type { LiveAgent } from '../conversation/liveAgent.ts';
import type { Answer, Runs } from '../conversation/runs.ts';
import { noSuchSession, type SessionStore } from '../conversation/session.ts';
import type { Header } from '../conversation/sessionTables.ts';
import { OperationError, type Host, type Operations } from '../host.ts';
import { describeDelivery, describeEnding, endingOf } from '../tools/describeOutcome.ts';
import type { Approval } from '../tools/approval.ts';
import { identify, maySteer, type Access, type Principal } from './access.ts';
import { outcomeOf, type Found } from './approvalOutcome.ts';
import type { ApprovalReader } from './approvalReader.ts';
import { expiryOf } from './expiry.ts';
import type { FetchLog } from './fetchLog.ts';
import { BOOLEAN, field, fields, LIMIT, NAME, optional, TEXT } from './fields.ts';
import { comparePlaces, cursorAt, Page, PLACE } from './page.ts';
import type { ApprovalList, ApprovalReply, LateAnswer, WaitingApproval } from './replies.ts';

const MAX_NOTE_LENGTH = 2000;
/** It may be blank, since a form sends the field that was left empty. */
const NOTE = field<string>(`text of at most ${MAX_NOTE_LENGTH} characters`, {
	type: 'string',
	maxLength: MAX_NOTE_LENGTH,
});

const listFields = fields({
	approval_id: optional(NAME),
	session_id: optional(TEXT),
	limit: optional(LIMIT),
	cursor: optional(PLACE),
});
const getFields = fields({ approval_id: NAME, session_id: optional(TEXT) });
const answerFields = fields({
	session_id: TEXT,
	approval_id: TEXT,
	approved: optional(BOOLEAN),
	trust_host: optional(BOOLEAN),
	all: optional(BOOLEAN),
	note: optional(NOTE),
});

interface Parts {
	host: Host;
	agent: LiveAgent;
	runs: Runs;
	sessions: SessionStore;
	approvals: ApprovalReader;
	access: Access;
	fetchLog: FetchLog;
}

/** Whether that very answer is the one that was stored, as when its reply was lost. */
function repeats(answer: Answer, stored: Approval): boolean {
	return (
		endingOf(stored) === (answer.approved ? 'approved' : 'denied') &&
		stored.resolvedBy === answer.user &&
		stored.note === answer.note &&
		(['all', 'trustHost'] as const).every((key) => Boolean(stored[key]) === Boolean(answer[key]))
	);
}

export function approvalOperations(parts: Parts) {
	const { host, agent, runs, sessions, approvals, access } = parts;
	const expiresAt = (askedAt: number): number | undefined => expiryOf(askedAt, agent.settings.approvalHours);
	const isOverdue = (askedAt: number): boolean => Date.now() >= (expiresAt(askedAt) ?? Infinity);

	/** With an ending that may not be stored yet. */
	async function find(id: string, sessionId: string | undefined): Promise<Found | undefined> {
		const found = await approvals.find(id, sessionId);
		if (!found || found.approval.resolved) return found;
		const cancelled = runs.unstoredEnding(found.header.session_id) !== undefined;
		if (!cancelled && !isOverdue(found.approval.createdAt)) return found;
		const ending = { resolved: true, approved: false, [cancelled ? 'cancelled' : 'expired']: true };
		return { ...found, approval: { ...found.approval, ...ending } };
	}

	async function rowOf(
		caller: Principal,
		header: Header,
		approval: Approval,
		whole: boolean
	): Promise<WaitingApproval> {
		return {
			...approval,
			approval_id: approval.id,
			session_id: header.session_id,
			user: header.promptedBy ?? header.user,
			...(await approvals.background({ header, approval }, { listed: !whole })),
			queued: approval.queued ?? [],
			expiresAt: expiresAt(approval.createdAt),
			mayAnswer: !approval.resolved && access.mayAnswer(caller, header),
		};
	}

	async function submit(caller: Principal, sessionId: string, answer: Answer): Promise<Approval> {
		const stop = agent.admit();
		const header = (await sessions.header(sessionId)) ?? noSuchSession();
		if (!access.mayAnswer(caller, header)) {
			const why = 'you prompted this conversation or gave its model a note, so someone else must answer';
			throw new OperationError(403, `${why} (agent.selfApproval is false)`);
		}
		const open = await approvals.openApproval(header);
		if (open?.id === answer.id && isOverdue(open.createdAt)) throw new OperationError(409, 'that approval has expired');
		const noteToModel = !answer.approved && answer.note !== undefined && maySteer(caller, header);
		const approval = await runs.approve(sessionId, { ...answer, noteToModel }, stop);
		const verb = answer.approved ? 'granted' : 'denied';
		const more = (answer.all ? ', with what was queued' : '') + (answer.trustHost ? ', and trusted its host' : '');
		host.log.notify(`${caller.user} ${verb} approval ${answer.id} of conversation ${sessionId}${more}`);
		return approval;
	}

	return {
		async list_agent_approvals(body): Promise<ApprovalList> {
			const { approval_id: id, session_id: given, limit = Infinity, cursor } = listFields(body);
			const caller = identify(body);
			const sessionId = given ?? (id && (await approvals.sessionOf(id)));
			if (id && !sessionId) return { approvals: [], total: 0, answerable: 0 };
			// A header was last stored just after its approval, so no approval outside the page need be read.
			const headers = (await approvals.headers(sessionId))
				.filter(({ session_id, updatedAt }) => !isOverdue(updatedAt) && !runs.unstoredEnding(session_id))
				.sort(comparePlaces);
			const page = new Page<WaitingApproval>(limit);
			const matches = new Set(headers);
			let place = cursor;
			let next: string | undefined;
			for (const header of headers.filter((each) => !cursor || comparePlaces(each, cursor) > 0)) {
				const approval = await approvals.openApproval(header);
				if (!approval || (id ?? approval.id) !== approval.id || isOverdue(approval.createdAt)) matches.delete(header);
				else if (page.isFull || !page.add(await rowOf(caller, header, approval, sessionId !== undefined))) {
					next = cursorAt(place!);
					break;
				}
				place = header;
				await yieldToEventLoop();
			}
			const answerable = [...matches].filter((header) => access.mayAnswer(caller, header)).length;
			return { approvals: page.rows.sort((a, b) => a.createdAt - b.createdAt), total: matches.size, answerable, next };
		},

		async get_agent_approval(body): Promise<ApprovalReply> {
			const { approval_id: id, session_id: sessionId } = getFields(body);
			const found = await find(id, sessionId);
			if (!found) throw new OperationError(404, 'there is no approval with that approval_id on this node');
			const row = await rowOf(identify(body), found.header, found.approval, true);
			if (!row.resolved) return row;
			// Someone else may have prompted since.
			const { user } = (await sessions.tables.approvalKeys.get(id)) ?? row;
			return { ...row, user, outcome: await outcomeOf(parts, found) };
		},

		async approve_agent_action(body): Promise<Approval> {
			const caller = identify(body);
			const { session_id, approval_id: id, approved = true, trust_host: trustHost, all, note } = answerFields(body);
			if (trustHost && !approved) throw new OperationError(400, 'trust_host cannot go with approved: false');
			const answer = { id, approved, trustHost, all, note: note?.trim() ? note : undefined, user: caller.user };
			try {
				return await submit(caller, session_id, answer);
			} catch (error) {
				// Whatever refused the answer, that the approval has ended is what its sender needs to know.
				const found = error instanceof OperationError ? await find(id, session_id) : undefined;
				if (!found?.approval.resolved) throw error;
				const repeated = repeats(answer, found.approval);
				const outcome = await outcomeOf(parts, found);
				const told = `${describeEnding(outcome)}. ${describeDelivery(outcome.deliveries[0]!, found.approval)}`;
				const details: LateAnswer = { code: 'already_resolved', outcome, ...(repeated && { repeated }) };
				const why = repeated
					? 'you have given that answer already'
					: 'that approval had ended, so your answer was not used';
				throw new OperationError(409, `${why}. ${told}`, details);
			}
		},
	} satisfies Operations;
}
