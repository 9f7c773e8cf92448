import type { HttpFetchConfig } from '../config/options.ts';
import { resolveHttpFetchConfig } from '../policy/resolveConfig.ts';
import { admit, rehearse } from './admit.ts';
import { DEFAULT_TIMEOUT_MS, parseMethod } from './arguments.ts';
import { startCall } from './call.ts';
import { Refused } from './checkedAddresses.ts';
import { Deadline } from '../deadline.ts';
import { createEngine, type Engine } from './engine.ts';
import { failureOf } from './failures.ts';
import type { Resolve } from '../net/lookup.ts';
import { parseDestination } from './url.ts';

export interface Explanation {
	allowed: boolean;
	/** The check that refuses, or the code of the error that a call would end with. */
	reason?: string;
	/** The entry that matched, or else the setting that decided. */
	rule?: string;
	/** What the name resolves to. Absent when the URL was refused before any lookup. */
	addresses?: string[];
	/** What the caller would be told. */
	message?: string;
}

export interface ExplainOptions {
	method?: string;
	operationsPorts?: Iterable<number>;
	resolve?: Resolve;
}

/** Takes a request through the very steps that a call does, up to the connection. */
export async function explain(engine: Engine, url: unknown, method?: unknown): Promise<Explanation> {
	const call = startCall(new Deadline(Math.min(DEFAULT_TIMEOUT_MS, engine.policy.timeoutMs)));
	try {
		const request = { ...parseDestination(engine.policy.toolName, url), method: parseMethod(method), headers: {} };
		admit(engine, request, call);
		const addresses = await rehearse(engine, request, call);
		return { ...call.decision, allowed: true, addresses: [...addresses] };
	} catch (error) {
		const { code, message } = failureOf(engine, call, error);
		if (!(error instanceof Refused)) return { allowed: false, reason: code, message };
		const { refusal, addresses } = error;
		return {
			allowed: false,
			reason: refusal.reason,
			rule: refusal.rule,
			...(addresses && { addresses: [...addresses] }),
			message,
		};
	} finally {
		call.deadline.close();
	}
}

/**
 * Says whether a policy admits a URL, and why. It may look the name up, and never connects.
 *
 * @example
 * await explainHttpFetch({ allow: ['*.example.com'] }, 'https://example.com/');
 * // { allowed: false, reason: 'not_allowed', rule: 'allow', message: 'http_fetch refused by policy: ...' }
 */
export async function explainHttpFetch(
	config: HttpFetchConfig | undefined,
	url: string | URL,
	{ method, operationsPorts, resolve }: ExplainOptions = {}
): Promise<Explanation> {
	const engine = createEngine(resolveHttpFetchConfig(config), { operationsPorts, resolve });
	return explain(engine, url instanceof URL ? url.href : url, method);
}

/** What is said of a URL where the policy has removed the tool. */
export function explainWithoutTool(url: unknown, method?: unknown): Promise<Explanation> {
	return explain(createEngine(false), url, method);
}
