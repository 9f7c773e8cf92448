import { randomUUID } from 'node:crypto';
import type { HttpFetchConfig } from '../config/options.ts';
import type { Resolve } from '../gate/net/lookup.ts';
import { answersConfidentially } from '../gate/policy/dataGuard.ts';
import { judgeUrl } from '../gate/policy/judge.ts';
import { describeRule } from '../gate/policy/pathRules.ts';
import type { Policy, SecretSources } from '../gate/policy/policy.ts';
import { resolveHttpFetchConfig } from '../gate/policy/resolveConfig.ts';
import type { HopRequest, Objection, Verdict } from '../gate/policy/verdict.ts';
import { parseArguments } from './request/arguments.ts';
import { startCall } from './call.ts';
import { createEngine, type Engine } from './engine.ts';
import type { Judgement } from './lookUp.ts';
import { wireHeaders } from './request/request.ts';

export interface Explanation {
	allowed: boolean;
	/** The check that refuses, or the code of the error that a call would end with. */
	reason?: string;
	/** The entry that matched, or else the setting that decided. */
	rule?: string;
	/** What the name resolves to. Absent when it was not looked up. */
	addresses?: string[];
	/** What the caller would be told. */
	message?: string;
	/** Set when an operator's approval would let the request go. */
	needsApproval?: true;
	/** What `reportOnly` waives. */
	wouldRefuse?: Pick<Objection, 'reason' | 'rule'>;
	proxied?: true;
	/** The host's `rules`, in words. */
	rules?: string[];
	budgets?: { maxSessionCalls?: number; maxHostCallsPerMinute?: number };
	dataGuard?: {
		/** The verdict once something confidential has been read, for a URL that no prompt holds. */
		afterReading: Verdict['outcome'];
		/** Whether the result would count as such a read. */
		confidential?: boolean;
	};
}

export interface Circumstances {
	/** Judge it as a call that was written after something confidential had been read. */
	confidential?: boolean;
	/** When false, a name is judged without its addresses. */
	lookUp?: boolean;
}

export interface ExplainOptions extends Pick<Circumstances, 'confidential'>, Pick<SecretSources, 'variables'> {
	method?: string;
	operationsPorts?: Iterable<number>;
	resolve?: Resolve;
}

function verdictFields({ verdict, addresses }: Judgement): Explanation {
	const found = addresses?.length ? { addresses: [...addresses] } : {};
	if (verdict.outcome !== 'allow') {
		const { reason, rule, message } = verdict;
		return {
			allowed: false,
			reason,
			rule,
			...found,
			message,
			...(verdict.outcome === 'ask' && { needsApproval: true }),
		};
	}
	const { rule, waived, proxy } = verdict;
	return {
		allowed: true,
		...(rule && { rule }),
		...found,
		...(waived && { wouldRefuse: { reason: waived.reason, rule: waived.rule } }),
		...(proxy && { proxied: true }),
	};
}

/** The settings that bear on a request whatever its verdict, each only where it is set. */
function settingFields(policy: Policy, request: HopRequest, { verdict, addresses }: Judgement): Partial<Explanation> {
	const { dataGuard, maxSessionCalls, maxHostCallsPerMinute } = policy;
	const rules = policy.rules.at(request.target).map(describeRule);
	const budgets = Object.entries({ maxSessionCalls, maxHostCallsPerMinute }).filter(([, limit]) => limit < Infinity);
	const fields: Partial<Explanation> = {};
	if (rules.length > 0) fields.rules = rules;
	if (budgets.length > 0) fields.budgets = Object.fromEntries(budgets);
	if (dataGuard && verdict.outcome !== 'refuse') {
		fields.dataGuard = { afterReading: judgeUrl(policy, request, { hasRead: true }).outcome };
		if (verdict.outcome === 'allow' && addresses) {
			fields.dataGuard.confidential = answersConfidentially(dataGuard, request.target, verdict, addresses);
		}
	}
	return fields;
}

/** The engine's verdict, in the words of a report. Unless told otherwise, it is on the first call of a conversation. */
export async function explain(
	engine: Engine,
	url: unknown,
	method?: unknown,
	{ confidential = false, lookUp = true }: Circumstances = {}
): Promise<Explanation> {
	const { policy, exit } = engine;
	const ctx = { confidential, sessionId: randomUUID() };
	const call = startCall(policy, ctx);
	try {
		const request = parseArguments(policy, { url, method });
		const judgement =
			lookUp || request.target.address ? await engine.judge(request, ctx) : { verdict: engine.judgeUrl(request, call) };
		const { verdict } = judgement;
		call.hops.push(request);
		// Throws for a secret that the request needs and this process lacks.
		if (verdict.outcome === 'allow') wireHeaders(policy, request, verdict);
		return exit.data({ ...verdictFields(judgement), ...settingFields(policy, request, judgement) });
	} catch (error) {
		const { code, message } = engine.fail(call, error);
		return { allowed: false, reason: code, message };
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
	{ method, confidential, operationsPorts, resolve, variables }: ExplainOptions = {}
): Promise<Explanation> {
	const engine = createEngine(resolveHttpFetchConfig(config, { variables }), { operationsPorts, resolve, variables });
	return explain(engine, url instanceof URL ? url.href : url, method, { confidential });
}

/** What is said of a URL where the policy has removed the tool. */
export function explainWithoutTool(url: unknown, method?: unknown, given?: Circumstances): Promise<Explanation> {
	return explain(createEngine(false), url, method, given);
}
