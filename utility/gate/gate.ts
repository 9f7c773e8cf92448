import { networkInterfaces } from 'node:os';
import type { HttpFetchConfig } from '../config/options.ts';
import type { HttpFetchError } from '../httpFetchError.ts';
import type { ScrubbedResponse } from '../reading/response.ts';
import { checkedAddresses, Refused, withAddresses, type Judgement } from './addressCheck.ts';
import type { OnLargeBody } from './body.ts';
import { HostBudget, SessionCalls } from './budgets.ts';
import { Call } from './call.ts';
import type { Caller } from './caller.ts';
import { approvedObjections } from './guard/step.ts';
import { followHops } from './hops.ts';
import { dial, type Dial } from './net/dial.ts';
import type { Exchange } from './net/exchange.ts';
import { systemLookup, type Lookup, type Resolve } from './net/lookup.ts';
import { Transport } from './net/transport.ts';
import { judgeUrl } from './policy/judge.ts';
import { compilePolicy, type Policy, type PolicyContext } from './policy/policy.ts';
import type { HopRequest, Verdict } from './policy/verdict.ts';
import { Redactor } from './redactor.ts';
import { defaultLimits, frozen, type GateRequest, type LimitedRequest, type Limits } from './request.ts';
import { readResponse } from './response.ts';
import { toFetchError } from './toFetchError.ts';

export interface GateOptions extends PolicyContext {
	resolve?: Resolve;
	dial?: Dial;
}

function ownAddresses(): string[] {
	return Object.values(networkInterfaces()).flatMap((entries = []) => entries.map(({ address }) => address));
}

/** The server sees when the client leaves, and no approver is shown that. So the model may at most ask for the ceiling. */
function limitsOf(policy: Policy, call: Call, given: LimitedRequest): Limits {
	if (call.decide(given).spent) return defaultLimits(policy);
	if (!approvedObjections(call.state).includes('dataGuard')) return given;
	const defaults = defaultLimits(policy);
	const rounded = (key: keyof Limits): number => (given[key] > defaults[key] ? policy : defaults)[key];
	return { maxBytes: rounded('maxBytes'), timeoutMs: rounded('timeoutMs') };
}

/** A policy, with its connections and budgets. Nothing is sent but through one. */
export class Gate {
	readonly policy: Policy;
	readonly redactor: Redactor;
	readonly lookup: Lookup;
	readonly dial: Dial;
	readonly transport: Transport;
	readonly hostBudget: HostBudget | undefined;
	readonly #sessionCalls: SessionCalls | undefined;

	/** `config` must have been resolved. */
	constructor(config: HttpFetchConfig, { resolve, ...options }: GateOptions) {
		const policy = (this.policy = compilePolicy(config, { ownAddresses, ...options }));
		this.redactor = new Redactor(policy.secrets.scrubber);
		this.lookup = resolve ? (hostname) => resolve(hostname) : systemLookup;
		this.dial = options.dial ?? dial;
		this.transport = new Transport((permit, wanted) => checkedAddresses(this, permit, wanted), this);
		if (policy.maxHostCallsPerMinute < Infinity) this.hostBudget = new HostBudget(policy.maxHostCallsPerMinute);
		if (policy.maxSessionCalls < Infinity) this.#sessionCalls = new SessionCalls();
	}

	/** Whoever opens a call closes it, and passes whatever it throws to `fail`. */
	open(caller: Caller): Call {
		return new Call(this.policy, caller);
	}

	/** Sends a request and gives its whole response, without the operator's secrets. */
	async fetch(call: Call, given: LimitedRequest, onLarge: OnLargeBody): Promise<ScrubbedResponse> {
		const request = this.#admit(call, given);
		const { conversation, sessionId } = call.caller;
		if (!conversation && call.earlierCalls !== undefined) this.#sessionCalls?.add(sessionId);
		// Stored before any server or resolver hears of the request. One that is refused on its URL spends nothing.
		const { spent } = call.decide(request);
		if (spent && this.judgeHop(call, request).outcome !== 'refuse') await conversation?.spend(spent);
		call.startClock(request.timeoutMs);
		return await readResponse(this, call, await followHops(this, call, request), request.maxBytes, onLarge);
	}

	/** Sends a request and gives the response as it comes, to a program that holds the secrets itself. */
	stream(call: Call, request: GateRequest): Promise<Exchange> {
		return followHops(this, call, frozen(request));
	}

	/**
	 * The verdict that `fetch` would reach on the first hop. It never connects.
	 *
	 * @param looksUp Given the verdict on the URL, whether to judge its addresses too.
	 * @throws {HttpFetchError} When a request that is otherwise allowed cannot be judged, since its lookup failed.
	 */
	async judge(given: LimitedRequest, caller: Caller, looksUp: (verdict: Verdict) => boolean): Promise<Judgement> {
		const call = this.open(caller);
		const request = this.#admit(call, given);
		const verdict = this.judgeHop(call, request);
		if (!looksUp(verdict)) return { verdict };
		call.hops.push({ request });
		try {
			return await withAddresses(this, request, verdict, call.startClock(request.timeoutMs));
		} catch (error) {
			throw this.fail(call, error);
		} finally {
			call.close();
		}
	}

	/** The verdict on a call's next hop, as far as it is known before any lookup. */
	judgeHop(call: Call, request: HopRequest): Verdict {
		const circumstances = call.circumstancesOf(request);
		circumstances.hostWaitMs = this.hostBudget?.waitMs(request.target);
		return judgeUrl(this.policy, request, circumstances);
	}

	/** Whatever ended a call, as the error that its caller gets. A refusal becomes the last hop's verdict. */
	fail(call: Call, error: unknown): HttpFetchError {
		const hop = call.hops.at(-1);
		if (hop && error instanceof Refused) {
			hop.verdict = error.verdict;
			hop.address = error.verdict.outcome === 'refuse' ? error.verdict.address : undefined;
		}
		return this.redactor.error(toFetchError(this.policy, call, error));
	}

	/** Gives the request as it is to be judged, and tells the call how many its conversation has made. */
	#admit(call: Call, given: LimitedRequest): LimitedRequest {
		const { conversation, task, sessionId, operator, sessionless } = call.caller;
		if (this.#sessionCalls && !operator && !sessionless) {
			call.earlierCalls = task?.sharedCalls ?? conversation?.calls ?? this.#sessionCalls.count(sessionId);
		}
		return frozen(Object.assign({}, given, limitsOf(this.policy, call, given)));
	}
}
