import type { Confinement } from './confinement.ts';
import type { Conversation } from './conversation.ts';

/** What the guard must remember of a call. */
export interface Label {
	/** Whether its result, or its error, is confidential. */
	confidential: boolean;
	/** Set when a cached response answered it, so that nothing was sent. */
	kept?: true;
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
