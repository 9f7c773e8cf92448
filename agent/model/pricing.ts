import type { Message } from '../types.ts';

/** US dollars for a million tokens. */
export interface Pricing {
	inputPerMtok: number;
	outputPerMtok: number;
	/** For prompt tokens that the server read from its cache. By default, `inputPerMtok`. */
	cachedInputPerMtok?: number;
}

type Usage = NonNullable<Message['usage']>;

export function withCost(usage: Usage, pricing: Pricing): Usage {
	const { promptTokens, completionTokens, cachedTokens = 0 } = usage;
	const { inputPerMtok, outputPerMtok, cachedInputPerMtok = inputPerMtok } = pricing;
	const input = (promptTokens - cachedTokens) * inputPerMtok + cachedTokens * cachedInputPerMtok;
	return { ...usage, costUsd: (input + completionTokens * outputPerMtok) / 1e6 };
}
