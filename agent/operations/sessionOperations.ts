import type { LiveAgent } from '../conversation/liveAgent.ts';
import type { Runs } from '../conversation/runs.ts';
import { noSuchSession, type SessionStore } from '../conversation/session.ts';
import { OperationError, type Host, type OperationBody, type Operations } from '../host.ts';
import { identify, maySee, type Access } from './access.ts';
import {
	BOOLEAN,
	callerOf,
	choice,
	DEFAULT_LIMIT,
	field,
	fields,
	LIMIT,
	NAME,
	optional,
	TEXT,
	TIME,
	whole,
} from './fields.ts';
import { LongPolls } from './longPolls.ts';
import { PLACE } from './page.ts';
import type { PromptReply } from './replies.ts';
import type { SessionReader } from './sessionReader.ts';

const MAX_WAIT_MS = 30_000;
const STATUS = choice(['idle', 'running', 'awaiting_approval', 'completed', 'aborted', 'error']);
const AFTER = field<number>('the number of messages that you have already', {
	type: 'integer',
	minimum: 0,
	maximum: Number.MAX_SAFE_INTEGER,
});
const WAIT = field<number>(`a number of milliseconds from 0 to ${MAX_WAIT_MS}`, {
	type: 'number',
	minimum: 0,
	maximum: MAX_WAIT_MS,
});

const promptFields = fields({
	message: optional(TEXT),
	retry: optional(BOOLEAN),
	idempotency_key: optional(NAME),
	session_id: optional(TEXT),
	confidential: optional(BOOLEAN),
});
// These two take a reply as it came, with whatever else it holds.
const getFields = fields(
	{
		session_id: TEXT,
		after: optional(AFTER),
		waitMs: optional(WAIT),
		status: optional(STATUS),
		waitingSince: optional(whole(0, Number.MAX_SAFE_INTEGER)),
	},
	{ additionalProperties: true }
);
const cancelFields = fields({ session_id: TEXT }, { additionalProperties: true });
const deleteFields = fields({ session_id: TEXT });
const listFields = fields({
	status: optional(STATUS),
	user: optional(NAME),
	parent: optional(NAME),
	prefix: optional(NAME),
	side: optional(BOOLEAN),
	summary: optional(BOOLEAN),
	titles: optional(BOOLEAN),
	search: optional(NAME),
	since: optional(TIME),
	until: optional(TIME),
	limit: optional(LIMIT),
	cursor: optional(PLACE),
});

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
		async agent_prompt(body): Promise<PromptReply> {
			const stop = agent.admit();
			const { session_id: id, message, retry, confidential, idempotency_key: key } = promptFields(body);
			if (retry ? message !== undefined || id === undefined : message === undefined) {
				throw new OperationError(400, 'give a message, or else retry: true and a session_id');
			}
			const prompt = { message, user: callerOf(body), confidential, key };
			if (id !== undefined) await requireOwn(body, id);
			return { session_id: await runs.prompt(id, prompt, stop), status: 'running' };
		},

		async get_agent_session(body) {
			const { session_id: id, after = 0, waitMs = 0, status, waitingSince } = getFields(body);
			const poll = { id, user: callerOf(body), after, waitMs, status, waitingSince };
			return polls.answer(poll, async (waited) => {
				const caller = waited ? await access.prompter(poll.user) : identify(body);
				return (await reader.get(caller, poll.id, poll.after)) ?? noSuchSession();
			});
		},

		async list_agent_sessions(body) {
			const { limit = DEFAULT_LIMIT, ...query } = listFields(body);
			return reader.list(identify(body), { ...query, limit });
		},

		async cancel_agent_run(body) {
			const { session_id: id } = cancelFields(body);
			await requireOwn(body, id);
			const outcome = await runs.cancel(id, callerOf(body));
			if (outcome.cancelled) log.notify(`${callerOf(body)} cancelled the run of conversation ${id}`);
			return outcome;
		},

		async delete_agent_session(body) {
			const { session_id } = deleteFields(body);
			await runs.delete(session_id, { by: callerOf(body) });
			return { session_id, deleted: true };
		},
	} satisfies Operations;
}
