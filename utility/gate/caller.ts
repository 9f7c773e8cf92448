import type { GuardState, Spent } from './guard/step.ts';
import type { Target } from './policy/target.ts';
import type { Basis } from './policy/verdict.ts';

/** A conversation of the agent's, as its stored messages show it. */
export interface Conversation {
	readonly state: GuardState;
	/** In words for an approver, each confidential thing that the model has read. */
	read(): readonly string[];
	/** Its earlier calls, apart from those that a cached response answered. */
	readonly calls: number;
	/** Settles when it is stored that the call under way takes these free uses. */
	spend(spent: Spent): Promise<void>;
	/** The arguments of its earlier calls, so that a search repeats no POST after a restart. */
	earlierFetches(): Iterable<unknown>;
}

/** What the guard must remember of a call. */
export interface Label {
	/** Whether its result, or its error, is confidential. */
	confidential: boolean;
	/** Set when a cached response answered it, so that nothing was sent. */
	kept?: true;
}

/** What a task's records say of whatever started it. */
export interface Inherited {
	parent?: string;
	/** Why its `browse` could go, in place of `clean`. */
	basis?: Basis;
	approvalId?: string;
	approvedBy?: string;
	/** Whether its URL or its instructions may hold something confidential. */
	confidential: boolean;
}

/** What confines a task. It only reads, and has no authority but what its first URL gave it. */
export interface Confinement {
	/** The one host that it can be signed in to. Undefined when a row chose its URL. */
	readonly home: Target | undefined;
	/** Set by the gate, once it is known where the task's first request goes. */
	beganAt?: 'public' | 'private';
	readonly maxCalls: number;
	/** What counts against `maxSessionCalls`, where that is shared with other conversations. */
	sharedCalls?: number;
	readonly inherited?: Inherited;
	/** Called as soon as a hop is known to go to a server whose answer is confidential, before that answer comes. */
	onConfidential?(): void;
}

/** Who makes a call, and in what state. */
export interface Caller {
	sessionId?: string;
	/** Who sent the prompt. Users take turns at large downloads and at conversion. */
	user?: string;
	/** Aborted when the run is cancelled or the agent is stopped. */
	signal?: AbortSignal;
	/** For a front end that has no conversations, and so no `maxSessionCalls`. */
	sessionless?: true;
	/** True when an operator approved this very call. */
	approved?: boolean;
	/** The `objections` that the approver was shown. The approval lifts these, and no other. */
	approvedObjections?: readonly string[];
	approvedBy?: string;
	approvalId?: string;
	/** True for the operator's own call, which the guard and a conversation's budget leave alone. */
	operator?: boolean;
	/** True for a run that a super user prompted. */
	superUser?: boolean;
	/** Whether the call's author had read something confidential. A caller that does not say counts as having done so. */
	confidential?: boolean;
	/** Whether the call's author had read any tool's result. The second rule is for callers that say. */
	untrusted?: boolean;
	/** From the agent, in place of `confidential`, `untrusted` and `approvedObjections`. */
	conversation?: Conversation;
	task?: Confinement;
	/** Called before the call settles, while the guard is on, and for any call that a cached response answers. */
	onLabel?(label: Label): void;
}
