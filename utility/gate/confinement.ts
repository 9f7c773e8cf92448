import type { Target } from './policy/target.ts';
import type { Basis } from './policy/verdict.ts';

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
