import { setMaxListeners } from 'node:events';
import type { AgentSettings } from '../config/settings.ts';
import type { Model } from '../model/client.ts';
import { OperationError } from '../host.ts';
import { composeToolset, type ToolsetParts } from '../tools/toolset.ts';
import type { HttpFetchTool } from '../tools/httpFetchTool.ts';
import type { AgentTool } from '../tools/tool.ts';
import { History } from './guard/history.ts';
import type { Session } from './session.ts';

interface Tools extends ToolsetParts {
	httpFetchTool?: HttpFetchTool;
}

export const DISABLED = 'the agent is disabled (agent.enabled is false)';
export const REFUSES_WORK = `${DISABLED}, by its config or by a stop. A stop lasts until a super user resumes it`;

function newStop(): AbortController {
	const controller = new AbortController();
	setMaxListeners(0, controller.signal);
	return controller;
}

/**
 * The part of the agent that can change after boot. A run reads it again at every step. It holds the tools that were
 * built at boot, and only reads their policy, so no change here can widen `http_fetch`.
 */
export class LiveAgent {
	readonly model: (name: string) => Model;
	readonly httpFetchTool: HttpFetchTool | undefined;
	readonly #parts: ToolsetParts;
	readonly #histories = new WeakMap<Session, History>();
	#settings: Readonly<AgentSettings>;
	#stop = newStop();

	constructor(settings: AgentSettings, parts: Tools, model: (name: string) => Model) {
		this.#settings = settings;
		this.httpFetchTool = parts.httpFetchTool;
		this.#parts = parts;
		this.model = model;
	}

	get settings(): Readonly<AgentSettings> {
		return this.#settings;
	}

	get tools(): AgentTool[] {
		return composeToolset({ ...this.#parts, allowDestructive: this.#settings.allowDestructive }).tools;
	}

	get policy(): HttpFetchTool['policy'] | undefined {
		return this.httpFetchTool?.policy;
	}

	historyOf(session: Session): History {
		const history = this.#histories.get(session) ?? new History(session, this.policy?.dataGuard?.tables);
		this.#histories.set(session, history);
		return history;
	}

	/** Admits new work, and gives the signal that the emergency stop aborts. */
	admit(): AbortSignal {
		if (!this.#settings.enabled) throw new OperationError(409, REFUSES_WORK);
		return this.#stop.signal;
	}

	patch(changes: Partial<AgentSettings>): void {
		this.#settings = { ...this.#settings, ...changes };
		if (this.#settings.enabled) return;
		this.#stop.abort(DISABLED);
		this.#stop = newStop();
	}
}
