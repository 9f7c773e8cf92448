import type { LiveAgent } from '../conversation/liveAgent.ts';
import type { Runs } from '../conversation/runs.ts';
import { noSuchSession, type SessionStore } from '../conversation/session.ts';
import { OperationError, type Host, type Operations } from '../host.ts';
import type { Approval } from '../types.ts';
import { identify, type Access } from './access.ts';
import type { ApprovalReader } from './approvalReader.ts';
import { expiryOf } from './expiry.ts';
import { answerOf, fieldsOf, limitOf, optionalText, requiredText } from './fields.ts';
import type { ApprovalList, WaitingApproval } from './replies.ts';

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
			const fields = fieldsOf(body, ['limit', 'approval_id', 'session_id']);
			const limit = fields.limit === undefined ? undefined : limitOf(fields);
			const [id, sessionId] = [optionalText(fields, 'approval_id'), optionalText(fields, 'session_id')];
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
			const fields = fieldsOf(body, ['session_id', 'approval_id', 'approved', 'trust_host', 'all', 'note']);
			const session_id = requiredText(fields, 'session_id');
			const answer = { ...answerOf(fields), user: caller.user };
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
