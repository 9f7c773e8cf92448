// A call that waits for a person, and their answer.

/** A request as it will be sent, without the operator's credentials. */
export interface ShownRequest {
	method: string;
	url: string;
	headers: Record<string, string>;
	body?: string;
}

/** Why a call must wait. All of it is either a fact of ours, or exactly what would be sent. */
export interface Hold {
	reason: string;
	/** The setting behind each objection, such as `dataGuard`, `rules` or `approve`. An approval lifts these alone. */
	objections?: string[];
	/** For `http_fetch`. */
	request?: ShownRequest;
	/** For `browse`: what its side conversations will know. */
	browse?: { task: string; urls: string[] };
	/** The `host:port` that `trust_host` would free for the conversation. Set for `http_fetch`, while the data guard asks. */
	host?: string;
}

export interface HeldCall extends Hold {
	toolName: string;
	arguments: unknown;
	toolCallId: string;
}

export interface Approval extends HeldCall {
	id: string;
	createdAt: number;
	/** That of the message which will answer its call. An approval from 0.2.0 or before gets it with its answer. */
	position?: number;
	/** Each confidential thing that the conversation had read, by name. */
	read?: string[];
	/** The later requests of the same reply that would wait too. */
	queued?: (HeldCall & { position: number })[];
	/** True when the answer is for `queued` too. */
	all?: boolean;
	note?: string;
	/** True when the model gets the note: a denial's, by a super user or by the user whose rights the run has. */
	noteToModel?: boolean;
	/** True when its conversation ended while it waited. */
	cancelled?: boolean;
	/** True when it was denied because nobody answered within `approvalHours`. */
	expired?: boolean;
	resolved?: boolean;
	approved?: boolean;
	resolvedAt?: number;
	resolvedBy?: string;
	/** True when the approver trusted `host` for the rest of the conversation. */
	trustHost?: boolean;
}
