import type { HttpFetchConfig } from '../config/options.ts';
import { DEFINITIONS } from '../config/schema.ts';
import type { Judgement } from '../gate/addressCheck.ts';
import type { Caller } from '../gate/caller.ts';
import type { Gate } from '../gate/gate.ts';
import { START, step } from '../gate/guard/step.ts';
import type { Resolve } from '../gate/net/lookup.ts';
import { answersConfidentially } from '../gate/policy/dataGuard.ts';
import { describeRule } from '../gate/policy/pathRules.ts';
import type { Policy, SecretSources } from '../gate/policy/policy.ts';
import { resolveHttpFetchConfig } from '../gate/policy/resolveConfig.ts';
import type { GuardTables } from '../gate/policy/tables.ts';
import type { Allow, HopRequest, Objection, Verdict } from '../gate/policy/verdict.ts';
import { wireKey } from '../gate/policy/url.ts';
import { parseArguments } from './arguments.ts';
import { createEngine, type Engine } from './engine.ts';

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
	/** How often a model's GET or HEAD waits out a rate limit, where that is not the default. */
	retries?: number;
	browse?: Policy['browse'];
	dataGuard?: Partial<GuardTables> & {
		/** The verdict once something confidential has been read, for a URL that no prompt holds. */
		afterReading: Verdict['outcome'];
		/** The same for a URL that a prompt holds. This and the next are given where the second rule applies. */
		afterReadingIfTyped?: Verdict['outcome'];
		/** The verdict once any tool has given a result, which is not confidential. */
		afterAnyResult?: Verdict['outcome'];
		/** Whether the result would count as such a read. */
		confidential?: boolean;
	};
}

export interface Scenario {
	/** Judge it as a call that was written after something confidential had been read. */
	confidential?: boolean;
	/** Judge it as a call that was written after any tool's result. Left out, the second rule does not apply. */
	untrusted?: boolean;
	/** Judge it as a URL that a prompt holds. */
	typed?: boolean;
	superUser?: boolean;
	/** When false, a name is judged without its addresses. */
	lookUp?: boolean;
}

export interface ExplainOptions extends Pick<Scenario, 'confidential' | 'untrusted'>, Pick<SecretSources, 'variables'> {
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

function tableFields({ publicTables, publicSchema, storedUrls, maxStoredUrls }: GuardTables): Partial<GuardTables> {
	return {
		...(publicTables.length > 0 && { publicTables: [...publicTables] }),
		...(publicSchema && { publicSchema }),
		...(storedUrls.length > 0 && { storedUrls: [...storedUrls], maxStoredUrls }),
	};
}

/** A conversation in that state, so that the verdict is the one that a run would get. */
function callerIn({ confidential = false, untrusted, typed, superUser }: Scenario, { url }: HopRequest): Caller {
	const prompted = step(START, { type: 'prompt', confidential: false, urls: typed ? [wireKey(url)] : [] });
	const state = { ...prompted, confidential, untrusted };
	return {
		superUser,
		conversation: { state, calls: 0, read: () => [], earlierFetches: () => [], spend: async () => {} },
	};
}

/** The settings that bear on a request whatever its verdict, each only where it is set. */
function settingFields(
	gate: Gate,
	request: HopRequest,
	{ verdict, addresses }: Judgement,
	given: Scenario
): Partial<Explanation> {
	const { policy } = gate;
	const { dataGuard, maxSessionCalls, maxHostCallsPerMinute } = policy;
	const rules = policy.rules.at(request.target).map(describeRule);
	const budgets = Object.entries({ maxSessionCalls, maxHostCallsPerMinute }).filter(([, limit]) => limit < Infinity);
	const fields: Partial<Explanation> = {};
	if (rules.length > 0) fields.rules = rules;
	if (budgets.length > 0) fields.budgets = Object.fromEntries(budgets);
	if (policy.retries !== DEFINITIONS.httpFetch.properties.retries.default) fields.retries = policy.retries;
	if (policy.browse) fields.browse = { ...policy.browse };
	if (dataGuard && verdict.outcome !== 'refuse') {
		const untrusted = given.untrusted === undefined ? undefined : true;
		const later = (scenario: Scenario): Verdict['outcome'] =>
			gate.judgeHop(gate.open(callerIn({ superUser: given.superUser, untrusted, ...scenario }, request)), request)
				.outcome;
		fields.dataGuard = {
			afterReading: later({ confidential: true }),
			...(untrusted && { afterReadingIfTyped: later({ confidential: true, typed: true }), afterAnyResult: later({}) }),
			...tableFields(dataGuard.tables),
		};
		if (verdict.outcome === 'allow' && addresses) {
			fields.dataGuard.confidential = answersConfidentially(dataGuard, request.target, verdict, addresses);
		}
	}
	return fields;
}

/** Throws for a secret that the request needs and this process lacks. It asks for no access token. */
function requireSecrets({ secrets }: Policy, { fault, credentials }: Allow): void {
	if (fault) throw fault;
	for (const { index } of credentials) if (!secrets.tokenSource(index)) secrets.value(index);
}

/** The gate's verdict, in the words of a report. Unless told otherwise, it is on the first call of a conversation. */
export async function explain(
	{ gate, policy }: Engine,
	url: unknown,
	method?: unknown,
	{ lookUp = true, ...scenario }: Scenario = {}
): Promise<Explanation> {
	const call = gate.open({});
	try {
		const request = parseArguments(policy, { url, method }).request!;
		call.hops.push({ request });
		const judgement = await gate.judge(
			request,
			callerIn(scenario, request),
			() => lookUp || request.target.address !== undefined
		);
		if (judgement.verdict.outcome === 'allow') requireSecrets(policy, judgement.verdict);
		return gate.redactor.data({ ...verdictFields(judgement), ...settingFields(gate, request, judgement, scenario) });
	} catch (error) {
		const { code, message } = gate.fail(call, error);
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
	{ method, confidential, untrusted, operationsPorts, resolve, variables }: ExplainOptions = {}
): Promise<Explanation> {
	const engine = createEngine(resolveHttpFetchConfig(config, { variables }), { operationsPorts, resolve, variables });
	return explain(engine, url instanceof URL ? url.href : url, method, { confidential, untrusted });
}

/** What is said of a URL where the policy has removed the tool. */
export function explainWithoutTool(url: unknown, method?: unknown, given?: Scenario): Promise<Explanation> {
	return explain(createEngine(false), url, method, given);
}
