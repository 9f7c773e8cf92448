import type { LiveAgent } from '../conversation/liveAgent.ts';
import type { Runs } from '../conversation/runs.ts';
import { noSuchSession, type SessionStore } from '../conversation/session.ts';
import { OperationError, type Host, type Operations } from '../host.ts';
import { afterOf, callerOf, fieldsOf, optionalBoolean, optionalText, requiredText, sessionQueryOf } from './fields.ts';
import { SessionReader } from './sessionReader.ts';

interface Parts {
	host: Host;
	agent: LiveAgent;
	runs: Runs;
	sessions: SessionStore;
}

export function sessionOperations({ host: { log }, agent, runs, sessions }: Parts) {
	const reader = new SessionReader(sessions, runs);
	return {
		async agent_prompt(body) {
			const stop = agent.admit();
			const fields = fieldsOf(body, ['message', 'session_id', 'confidential']);
			const message = requiredText(fields, 'message');
			const prompt = { message, user: callerOf(body), confidential: optionalBoolean(fields, 'confidential') };
			return { session_id: await runs.prompt(optionalText(fields, 'session_id'), prompt, stop), status: 'running' };
		},

		get_agent_session: async (body) =>
			(await reader.get(requiredText(body, 'session_id'), afterOf(body))) ?? noSuchSession(),

		list_agent_sessions: async (body) => ({ sessions: await reader.list(sessionQueryOf(body)) }),

		async cancel_agent_run(body) {
			const id = requiredText(body, 'session_id');
			const outcome = await runs.cancel(id, callerOf(body));
			if (outcome.cancelled) log.notify(`${callerOf(body)} cancelled the run of conversation ${id}`);
			return outcome;
		},

		async approve_agent_action(body) {
			const stop = agent.admit();
			const fields = fieldsOf(body, ['session_id', 'approval_id', 'approved', 'trust_host']);
			const session_id = requiredText(fields, 'session_id');
			const id = requiredText(fields, 'approval_id');
			const approved = optionalBoolean(fields, 'approved') ?? true;
			const trustHost = optionalBoolean(fields, 'trust_host');
			if (trustHost && !approved) throw new OperationError(400, 'trust_host cannot go with approved: false');
			const user = callerOf(body);
			const approval = await runs.approve(session_id, { id, user, approved, trustHost }, stop);
			const trust = trustHost ? ', and trusted its host' : '';
			log.notify(`${user} ${approved ? 'granted' : 'denied'} approval ${id} of conversation ${session_id}${trust}`);
			return approval;
		},

		async delete_agent_session(body) {
			const session_id = requiredText(fieldsOf(body, ['session_id']), 'session_id');
			await runs.delete(session_id, { by: callerOf(body) });
			return { session_id, deleted: true };
		},
	} satisfies Operations;
}
