import type { AgentOperation } from '../../utility/hdbTerms.ts';
import { valueAt } from '../../utility/values.ts';
import type { AgentSettings } from '../config/settings.ts';
import type { Header } from '../conversation/sessionTables.ts';
import { OperationError, type Host, type Operation, type OperationBody } from '../host.ts';
import { callerOf } from './fields.ts';
import type { Right } from './replies.ts';

/** Who may call what. A super user has every right. */
const NEEDS: Record<AgentOperation, Right | 'sign-in'> = {
	get_agent_access: 'sign-in',
	agent_prompt: 'prompt',
	agent_task: 'prompt',
	get_agent_session: 'prompt',
	list_agent_sessions: 'prompt',
	cancel_agent_run: 'prompt',
	list_agent_approvals: 'approve',
	get_agent_approval: 'approve',
	approve_agent_action: 'approve',
	list_agent_fetches: 'audit',
	summarize_agent_fetches: 'audit',
	get_agent_usage: 'audit',
	delete_agent_session: 'administer',
	get_agent_config: 'administer',
	set_agent_config: 'administer',
	get_agent_status: 'administer',
	agent_http_fetch: 'administer',
	run_agent_job: 'administer',
	cancel_agent_job: 'administer',
	get_agent_job: 'administer',
	list_agent_jobs: 'administer',
	list_agent_job_rows: 'administer',
	explain_agent_fetch: 'administer',
};

/** The setting that gives each right to other roles. */
const GIVEN_BY = { prompt: 'prompters', approve: 'approvers', audit: 'auditors' } as const;

export interface Principal {
	user: string;
	role: string;
	superUser: boolean;
}

/** As Harper authenticated them. */
export function identify(body: OperationBody): Principal {
	const role = valueAt(body, ['hdb_user', 'role', 'role']);
	const superUser = valueAt(body, ['hdb_user', 'role', 'permission', 'super_user']) === true;
	return { user: callerOf(body), role: typeof role === 'string' ? role : '', superUser };
}

/** An older row knows only its first and its latest. */
function promptersOf({ user, promptedBy = user, prompters = [] }: Header): string[] {
	return [user, promptedBy, ...prompters];
}

/** Once a super user has prompted in a conversation, it holds what their rights read, and is no longer its starter's. */
export function maySee({ user, superUser }: Principal, header: Header): boolean {
	return superUser || promptersOf(header).every((prompter) => prompter === user);
}

/** A note steers the model, so it gets none from someone who lacks the rights that it runs with. */
export function maySteer({ user, superUser }: Principal, header: Header): boolean {
	return superUser || user === (header.promptedBy ?? header.user);
}

export class Access {
	readonly #host: Pick<Host, 'roleOf'>;
	readonly #settings: Pick<AgentSettings, 'prompters' | 'approvers' | 'auditors' | 'selfApproval'>;

	constructor(host: Pick<Host, 'roleOf'>, settings: AgentSettings) {
		this.#host = host;
		this.#settings = settings;
	}

	may({ role, superUser }: Principal, right: Right): boolean {
		return superUser || (right !== 'administer' && this.#settings[GIVEN_BY[right]].includes(role));
	}

	mayAnswer({ user }: Principal, header: Header): boolean {
		return this.#settings.selfApproval || ![...promptersOf(header), ...(header.noteAuthors ?? [])].includes(user);
	}

	protect(name: AgentOperation, execute: Operation['execute']): Operation {
		const right = NEEDS[name];
		if (right === 'administer' || right === 'sign-in') return { name, execute, requiresSuperUser: right !== 'sign-in' };
		return {
			name,
			requiresSuperUser: false,
			execute: async (body) => {
				if (this.may(identify(body), right)) return execute(body);
				throw new OperationError(403, `${name} is for super users, and for the roles in agent.${GIVEN_BY[right]}`);
			},
		};
	}

	/** For work that outlasts its request: the user with the role that they have now, who must still be able to prompt. */
	async prompter(user: string): Promise<Principal> {
		const role = await this.#host.roleOf(user);
		const caller = role && { user, role: role.name, superUser: role.superUser };
		if (caller && this.may(caller, 'prompt')) return caller;
		throw new OperationError(403, 'the user is no longer a super user, and has no role in agent.prompters');
	}

	async isSuperUser(user: string): Promise<boolean> {
		return (await this.#host.roleOf(user))?.superUser === true;
	}

	/** Asked before each step of a run. Where only super users use the agent, the request's own check stands. */
	readonly authorize = async (user: string): Promise<void> => {
		const { prompters, approvers } = this.#settings;
		if (prompters.length + approvers.length > 0) await this.prompter(user);
	};
}
