export interface Usage {
	promptTokens: number;
	completionTokens: number;
	/** The part of `promptTokens` that the model's server had cached. */
	cachedTokens?: number;
	/** Set where the model has `pricing`. */
	costUsd?: number;
}

export interface ReplyUsage extends Usage {
	/** Set when a model that has `pricing` gave no counts, so that these are ours. */
	estimated?: true;
}

export const USAGE_GROUPS = ['user', 'job', 'model', 'day'] as const;
export type UsageGroup = (typeof USAGE_GROUPS)[number];

export interface UsageTotals {
	replies: number;
	promptTokens: number;
	completionTokens: number;
	/** The part of `promptTokens` that the model's server had cached. */
	cachedTokens: number;
	/** Our estimate for the replies whose tokens the server did not count. It is in neither of the counts above. */
	estimatedTokens: number;
	/** Absent when no reply had a price. */
	costUsd?: number;
	/** How many replies `costUsd` leaves out. */
	unpricedReplies: number;
}

/** Of `get_agent_usage`. */
export interface UsageReport {
	node: string;
	/** The first day that is counted, in UTC. */
	since: string;
	groupBy: UsageGroup;
	total: UsageTotals;
	/** Days come oldest first, and anything else by most tokens. The key of what no job used is null. */
	groups: (UsageTotals & { key: string | null })[];
	/** How many groups are left out of a list that is full. They count in `total`. */
	omitted?: number;
}
