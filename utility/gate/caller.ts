/** What the stored messages of a conversation say, for the data guard and `maxSessionCalls`. */
export interface Conversation {
	/** In words, each confidential thing that the model has read. */
	readonly read: readonly string[];
	/** Each `host:port` that an approver trusted, and who did. */
	readonly trusted: ReadonlyMap<string, string | undefined>;
	/** Its earlier calls, apart from those that a kept response answered. */
	readonly calls: number;
	/** For a side conversation, what counts against `maxSessionCalls`: the calls of its parent and of all its others. */
	readonly parentCalls?: number;
	/** Where the URL, given as its `wireKey`, comes from, when a free use of it is left. */
	frees(url: string): 'typed_url' | 'stored_url' | undefined;
	/** The arguments of its earlier calls, so that a search repeats no POST after a restart. */
	earlierFetches?(): Iterable<unknown>;
}

/** What the data guard must remember of a call. */
export interface Label {
	/** Whether its result, or its error, is confidential. */
	confidential: boolean;
	/** The URL in a prompt that it spent a free use of. */
	typedUrl?: string;
	/** The URL in a row that it spent the free use of. */
	storedUrl?: string;
	/** Set when a kept response answered it, so that nothing was sent. */
	kept?: true;
}

/** Why a side conversation could start, which its records say in place of `clean`. */
export interface Inherited {
	parent: string;
	basis: 'clean' | 'typed_url' | 'stored_url' | 'approval';
	approvalId?: string;
	approvedBy?: string;
	/** Whether its parent had read something confidential. */
	confidential: boolean;
}

/** Who makes a call, and in what state. */
export interface Caller {
	sessionId?: string;
	/** Aborted when the run is cancelled or the agent is stopped. */
	signal?: AbortSignal;
	/** For a front end that has no conversations, and so no `maxSessionCalls`. */
	sessionless?: true;
	/** True when an operator approved this very call. */
	approved?: boolean;
	/** The `rule` of each objection that the approver was shown. When given, the approval lifts no other. */
	approvedObjections?: readonly string[];
	approvedBy?: string;
	approvalId?: string;
	/** Only GET and HEAD. */
	readOnly?: true;
	/** `browse.maxCalls`, for a side conversation. */
	maxCalls?: number;
	inherited?: Inherited;
	/** True for the operator's own call, which the data guard and a conversation's budget leave alone. */
	operator?: boolean;
	/** Whether the call's author had read something confidential. A caller that does not say counts as having done so. */
	confidential?: boolean;
	/** From the agent, in place of `confidential`. */
	conversation?: Conversation;
	/** Called before the call settles, while the data guard is on, and for any call that a kept response answers. */
	onLabel?(label: Label): void;
	/** Called as soon as a hop is known to go to a server whose answer is confidential, before that answer comes. */
	onConfidential?(): void;
}
