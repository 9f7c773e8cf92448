import type { LiveAgent } from '../conversation/liveAgent.ts';
import type { Runs } from '../conversation/runs.ts';
import { noSuchSession, type SessionStore } from '../conversation/session.ts';
import type { Host, OperationBody, Operations } from '../host.ts';
import { identify, maySee, type Access } from './access.ts';
import { callerOf, fieldsOf, optionalBoolean, optionalText, pollOf, requiredText, sessionQueryOf } from './fields.ts';
import { LongPolls } from './longPolls.ts';
import type { SessionReader } from './sessionReader.ts';

interface Parts {
	host: Host;
	agent: LiveAgent;
	runs: Runs;
	sessions: SessionStore;
	reader: SessionReader;
	access: Access;
}

export function sessionOperations({ host: { log }, agent, runs, sessions, reader, access }: Parts) {
	const polls = new LongPolls(sessions.changes, (id) => runs.isLive(id));

	/** Another's conversation gets the same answer as none. */
	async function requireOwn(body: OperationBody, id: string): Promise<void> {
		const caller = identify(body);
		if (caller.superUser) return;
		const header = await sessions.header(id);
		if (!header || !maySee(caller, header)) noSuchSession();
	}

	return {
		async agent_prompt(body) {
			const stop = agent.admit();
			const fields = fieldsOf(body, ['message', 'session_id', 'confidential']);
			const message = requiredText(fields, 'message');
			const prompt = { message, user: callerOf(body), confidential: optionalBoolean(fields, 'confidential') };
			const id = optionalText(fields, 'session_id');
			if (id !== undefined) await requireOwn(body, id);
			return { session_id: await runs.prompt(id, prompt, stop), status: 'running' };
		},

		async get_agent_session(body) {
			const poll = pollOf(body);
			return polls.answer(poll, async (waited) => {
				const caller = waited ? await access.prompter(poll.user) : identify(body);
				return (await reader.get(caller, poll.id, poll.after)) ?? noSuchSession();
			});
		},

		list_agent_sessions: async (body) => ({ sessions: await reader.list(identify(body), sessionQueryOf(body)) }),

		async cancel_agent_run(body) {
			const id = requiredText(body, 'session_id');
			await requireOwn(body, id);
			const outcome = await runs.cancel(id, callerOf(body));
			if (outcome.cancelled) log.notify(`${callerOf(body)} cancelled the run of conversation ${id}`);
			return outcome;
		},

		async delete_agent_session(body) {
			const session_id = requiredText(fieldsOf(body, ['session_id']), 'session_id');
			await runs.delete(session_id, { by: callerOf(body) });
			return { session_id, deleted: true };
		},
	} satisfies Operations;
}
