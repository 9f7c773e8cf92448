import type { GuardState, Spent } from './guard/step.ts';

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
