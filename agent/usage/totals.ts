import type { ReplyUsage, Usage, UsageTotals } from './types.ts';

export const NO_USAGE: Readonly<Usage> = { promptTokens: 0, completionTokens: 0 };
export const NO_TOTALS: Readonly<UsageTotals> = {
	replies: 0,
	...NO_USAGE,
	cachedTokens: 0,
	estimatedTokens: 0,
	unpricedReplies: 0,
};

/** A field that neither has stays absent, since unknown is not the same as none. */
export function addUsage(a: Usage = NO_USAGE, b: Usage = NO_USAGE): Usage {
	const sum: Usage = { ...NO_USAGE };
	for (const key of ['promptTokens', 'completionTokens', 'cachedTokens', 'costUsd'] as const) {
		if (a[key] !== undefined || b[key] !== undefined) sum[key] = (a[key] ?? 0) + (b[key] ?? 0);
	}
	return sum;
}

export function addTotals(a: UsageTotals, b: UsageTotals): UsageTotals {
	return {
		...NO_TOTALS,
		...addUsage(a, b),
		replies: a.replies + b.replies,
		estimatedTokens: a.estimatedTokens + b.estimatedTokens,
		unpricedReplies: a.unpricedReplies + b.unpricedReplies,
	};
}

/** What counts against a budget of tokens. */
export function tokensIn({
	promptTokens,
	completionTokens,
	estimatedTokens = 0,
}: Usage & Partial<UsageTotals>): number {
	return promptTokens + completionTokens + estimatedTokens;
}

/** Some servers give no usage, and some give zeros, which would make a reply look free. */
export function isCounted(usage: Usage | undefined): usage is Usage {
	return usage !== undefined && tokensIn(usage) > 0;
}

export function isPriced(usage: Usage | undefined): boolean {
	return isCounted(usage) && usage.costUsd !== undefined;
}

/** @param estimate Gives the tokens of a reply that its server did not count. */
export function totalsOfReply(usage: ReplyUsage | undefined, estimate: () => number): UsageTotals {
	const reply = { ...NO_TOTALS, replies: 1, unpricedReplies: isPriced(usage) ? 0 : 1 };
	if (!isCounted(usage)) return { ...reply, estimatedTokens: estimate() };
	if (usage.estimated) return { ...reply, estimatedTokens: tokensIn(usage), costUsd: usage.costUsd };
	return { ...reply, ...addUsage(usage) };
}
