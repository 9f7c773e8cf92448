import type { LiveAgent } from '../conversation/liveAgent.ts';
import type { Runs } from '../conversation/runs.ts';
import { noSuchSession, type SessionStore } from '../conversation/session.ts';
import { OperationError, type Host, type Operations } from '../host.ts';
import type { Approval } from '../types.ts';
import { identify, type Access } from './access.ts';
import type { ApprovalReader } from './approvalReader.ts';
import { expiryOf } from './expiry.ts';
import { BOOLEAN, field, fields, LIMIT, optional, TEXT } from './fields.ts';
import type { ApprovalList, WaitingApproval } from './replies.ts';

const MAX_NOTE_LENGTH = 2000;
/** It may be blank, since a form sends the field that was left empty. */
const NOTE = field<string>(`text of at most ${MAX_NOTE_LENGTH} characters`, {
	type: 'string',
	maxLength: MAX_NOTE_LENGTH,
});

const listFields = fields({ approval_id: optional(TEXT), session_id: optional(TEXT), limit: optional(LIMIT) });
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
}

export function approvalOperations({ host: { log }, agent, runs, sessions, approvals, access }: Parts) {
	const expiresAt = ({ createdAt }: Approval): number | undefined => expiryOf(createdAt, agent.settings.approvalHours);
	/** The denial may not be stored yet. */
	const isOverdue = (approval: Approval): boolean => Date.now() >= (expiresAt(approval) ?? Infinity);

	return {
		async list_agent_approvals(body): Promise<ApprovalList> {
			const { approval_id: id, session_id: sessionId, limit } = listFields(body);
			const matches = (await approvals.waiting(sessionId)).filter(
				({ header, approval }) =>
					(id === undefined || approval.id === id) && !isOverdue(approval) && !runs.unstoredEnding(header.session_id)
			);
			const rows: WaitingApproval[] = [];
			for (const waiting of matches.slice(0, limit)) {
				const { header, approval } = waiting;
				rows.push({
					...approval,
					approval_id: approval.id,
					session_id: header.session_id,
					user: header.promptedBy ?? header.user,
					...(await ((id ?? sessionId) ? approvals.background(waiting) : approvals.listedBackground(waiting))),
					queued: approval.queued ?? [],
					...(agent.settings.approvalHours && { expiresAt: expiresAt(approval) }),
					mayAnswer: access.mayAnswer(identify(body), header),
				});
			}
			return { approvals: rows, total: matches.length };
		},

		async approve_agent_action(body) {
			const stop = agent.admit();
			const caller = identify(body);
			const { session_id, approval_id: id, approved = true, trust_host: trustHost, all, note } = answerFields(body);
			if (trustHost && !approved) throw new OperationError(400, 'trust_host cannot go with approved: false');
			const answer = { id, approved, trustHost, all, note: note?.trim() ? note : undefined, user: caller.user };
			const header = (await sessions.header(session_id)) ?? noSuchSession();
			if (!access.mayAnswer(caller, header)) {
				throw new OperationError(403, 'agent.selfApproval is false, so someone who did not prompt must answer this');
			}
			const open = await approvals.openApproval(header);
			if (open?.id === answer.id && isOverdue(open)) {
				throw new OperationError(409, 'that approval has expired: nobody answered within agent.approvalHours');
			}
			const approval = await runs.approve(session_id, answer, stop);
			const verb = answer.approved ? 'granted' : 'denied';
			const more = (answer.all ? ', with what was queued' : '') + (answer.trustHost ? ', and trusted its host' : '');
			log.notify(`${caller.user} ${verb} approval ${answer.id} of conversation ${session_id}${more}`);
			return approval;
		},
	} satisfies Operations;
}
