/** What the stored messages of a conversation say, for the data guard and `maxSessionCalls`. */
export interface Conversation {
	/** In words, each confidential thing that the model had read when it wrote the call. */
	readonly read: readonly string[];
	/** Each `host:port` that an approver trusted. */
	readonly trusted: ReadonlySet<string>;
	/** Its earlier calls, apart from later pages. */
	readonly calls: number;
	/** Whether a prompt holds the URL, given as its `wireKey`, and a free use of it is left. */
	frees(url: string): boolean;
}

/** What the data guard must remember of a call. */
export interface Label {
	/** Whether its result, or its error, is confidential. */
	confidential: boolean;
	/** The URL in a prompt that it spent a free use of. */
	typedUrl?: string;
}

/** Who makes a call, and in what state. */
export interface CallContext {
	sessionId?: string;
	/** Aborted when the run is cancelled or the agent is stopped. */
	signal?: AbortSignal;
	/** The most that the result may take as JSON. */
	maxResultBytes?: number;
	/** True when an operator approved this very call. */
	approved?: boolean;
	approvedBy?: string;
	/** True for the operator's own call, which the data guard and a conversation's budget leave alone. */
	operator?: boolean;
	/** True for a call that a model wrote: `main` is then the default format, and `json` may come as text. */
	forModel?: boolean;
	/** Whether the call's author had read something confidential. A caller that does not say counts as having done so. */
	confidential?: boolean;
	/** From the agent, in place of `confidential`. */
	conversation?: Conversation;
	/** Called before the call settles, while the data guard is on. */
	onLabel?(label: Label): void;
}
