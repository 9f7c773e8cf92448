import type { ReplyUsage } from '../usage/types.ts';
import type { TokenCounts } from './apis/api.ts';

/** US dollars for a million tokens. */
export interface Pricing {
	inputPerMtok: number;
	outputPerMtok: number;
	/** For prompt tokens that the server read from its cache. By default, `inputPerMtok`. */
	cachedInputPerMtok?: number;
}

/** Of the price of input, on Anthropic's API and Bedrock. Every request asks them to cache, so most new input costs this. */
const CACHE_WRITE_RATE = 1.25;

function isCount(value: unknown): value is number {
	return typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER;
}

export function usageOf({ prompt, completion, cached, total }: TokenCounts): ReplyUsage | undefined {
	if (!isCount(prompt[0]) || !isCount(completion)) return undefined;
	const promptTokens = prompt.filter(isCount).reduce((sum, count) => sum + count);
	return {
		promptTokens,
		// Some servers count the model's reasoning in the total alone.
		completionTokens: Math.max(completion, isCount(total) ? total - promptTokens : 0),
		...(isCount(cached) && { cachedTokens: Math.min(cached, promptTokens) }),
	};
}

export function withCost(usage: ReplyUsage, { cacheWritten }: TokenCounts, pricing: Pricing): ReplyUsage {
	const { promptTokens, completionTokens, cachedTokens = 0 } = usage;
	const { inputPerMtok, outputPerMtok, cachedInputPerMtok = inputPerMtok } = pricing;
	const surcharge = isCount(cacheWritten) ? cacheWritten * (CACHE_WRITE_RATE - 1) : 0;
	const input = (promptTokens - cachedTokens + surcharge) * inputPerMtok + cachedTokens * cachedInputPerMtok;
	return { ...usage, costUsd: (input + completionTokens * outputPerMtok) / 1e6 };
}
