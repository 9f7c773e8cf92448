import { networkInterfaces } from 'node:os';
import type { HttpFetchConfig } from '../config/options.ts';
import { Deadline } from '../deadline.ts';
import { dial, type Dial } from '../gate/net/dial.ts';
import { systemLookup, type Lookup, type Resolve } from '../gate/net/lookup.ts';
import { Transport } from '../gate/net/transport.ts';
import { judgeUrl } from '../gate/policy/judge.ts';
import { compilePolicy, type Policy, type PolicyContext } from '../gate/policy/policy.ts';
import { wireKey } from '../gate/policy/typedUrls.ts';
import type { Ask, Verdict } from '../gate/policy/verdict.ts';
import { defaultLimits, parseArguments, type FetchArguments } from './request/arguments.ts';
import { HostBudget, SessionCalls } from './budgets.ts';
import { isConfidential, freeUrl, situationAt, startCall, wasHeldBack, type Call } from './call.ts';
import { recordOf, type CallRecord } from './record/callRecord.ts';
import type { CallContext, Label } from './context.ts';
import { readDocument, type DocumentRequest, type FetchedDocument } from './response/document.ts';
import type { HttpFetchError } from './errors.ts';
import { Exit } from './exit.ts';
import { followHops } from './hops.ts';
import { checkedAddresses, Refused, withAddresses, type Judgement } from './lookUp.ts';
import { PageCache } from './response/pageCache.ts';
import { Recorder, type WriteRecord } from './record/recorder.ts';
import type { OutgoingRequest } from './request/request.ts';
import type { HttpFetchResult } from './response/result.ts';
import { toFetchError } from './toFetchError.ts';

export interface EngineOptions extends PolicyContext {
	resolve?: Resolve;
	dial?: Dial;
}

function ownAddresses(): string[] {
	return Object.values(networkInterfaces()).flatMap((entries = []) => entries.map(({ address }) => address));
}

/** A policy, and all that is kept under it: connections, budgets and pages. Every front end goes through one. */
export class Engine {
	readonly policy: Policy;
	readonly exit: Exit;
	readonly lookup: Lookup;
	readonly transport: Transport;
	readonly hostBudget: HostBudget | undefined;
	readonly pages: PageCache;
	readonly #sessionCalls: SessionCalls | undefined;

	/** `config` must have been resolved. */
	constructor(config: HttpFetchConfig, { resolve, ...options }: EngineOptions) {
		const policy = (this.policy = compilePolicy(config, { ownAddresses, ...options }));
		this.exit = new Exit(policy.secrets.scrubber);
		this.pages = new PageCache(this.exit);
		this.lookup = resolve ? (hostname) => resolve(hostname) : systemLookup;
		this.transport = new Transport((hop, wanted) => checkedAddresses(this, hop, wanted), {
			dial: options.dial ?? dial,
			lookup: this.lookup,
		});
		if (policy.maxHostCallsPerMinute < Infinity) this.hostBudget = new HostBudget(policy.maxHostCallsPerMinute);
		if (policy.maxSessionCalls < Infinity) this.#sessionCalls = new SessionCalls();
	}

	/**
	 * The verdict that `fetch` would reach on the first hop. It may look the name up, and never connects.
	 *
	 * @throws {HttpFetchError} When a request that is otherwise allowed cannot be judged, since its lookup failed.
	 */
	async judge(request: FetchArguments, ctx: CallContext = {}): Promise<Judgement> {
		const call = this.#prepare(request, ctx, startCall(this.policy, ctx));
		const verdict = this.judgeUrl(request, call);
		call.hops.push(request);
		call.deadline = new Deadline(request.timeoutMs, ctx.signal);
		try {
			return await withAddresses(this, request, verdict, call.deadline);
		} catch (error) {
			throw this.fail(call, error);
		} finally {
			call.deadline.close();
		}
	}

	/** The verdict, if it is to ask. A request that would not ask costs no lookup here. */
	async askFor(request: FetchArguments, ctx: CallContext): Promise<Ask | undefined> {
		const call = this.#prepare(request, ctx, startCall(this.policy, ctx));
		if (this.judgeUrl(request, call).outcome !== 'ask') return undefined;
		const { verdict } = await this.judge(request, ctx);
		return verdict.outcome === 'ask' ? verdict : undefined;
	}

	/**
	 * One call of the tool, from its arguments to a page of its result.
	 *
	 * @throws {HttpFetchError}
	 */
	async fetch(args: unknown, ctx: CallContext = {}, write?: WriteRecord): Promise<HttpFetchResult> {
		const call = startCall(this.policy, ctx);
		const recorder = write && new Recorder(this.exit, write, { args, ctx, call, policy: this.policy });
		let document: FetchedDocument | undefined;
		const label: Partial<Label> = {};
		try {
			const request = parseArguments(this.policy, args, ctx);
			const later = this.pages.isLaterPage(ctx.sessionId, request);
			if (later) {
				label.kept = true;
				document = await this.pages.documentFor(request, ctx);
			} else {
				this.#prepare(request, ctx, call);
				const { freeUrl: free } = call.situation;
				if (free) label[free === 'typed_url' ? 'typedUrl' : 'storedUrl'] = wireKey(request.url);
				if (!ctx.conversation && !ctx.operator) this.#sessionCalls?.add(ctx.sessionId);
				this.pages.forget(ctx.sessionId, request);
				call.beforeSend = recorder?.beforeSend;
				document = await this.#read(request, ctx, call);
			}
			const result = await this.pages.resultOf(document, request, ctx, later);
			if (recorder) await recorder.finish(undefined, later ? request.offset : undefined);
			return result;
		} catch (error) {
			const failure = this.fail(call, error);
			await recorder?.finish(failure);
			throw failure;
		} finally {
			if (ctx.onLabel && (call.guard || label.kept)) {
				const confidential = document?.confidential ?? call.hops.some((hop) => isConfidential(call, hop));
				ctx.onLabel({ confidential: confidential || !call.guard, ...(!wasHeldBack(call) && label) });
			}
		}
	}

	/**
	 * One whole document, for a front end that has no conversations and no pages.
	 *
	 * @throws {HttpFetchError}
	 */
	async fetchDocument(
		request: DocumentRequest,
		ctx: CallContext,
		onEnd?: (record: CallRecord) => void
	): Promise<FetchedDocument> {
		const call = startCall(this.policy, ctx);
		let failure: HttpFetchError | undefined;
		try {
			return await this.#read(request, ctx, call);
		} catch (error) {
			throw (failure = this.fail(call, error));
		} finally {
			onEnd?.(this.exit.data(recordOf(this.policy, call, ctx, failure)));
		}
	}

	/** The verdict on a call's next hop, as far as it is known before any lookup. */
	judgeUrl(request: OutgoingRequest, call: Call): Verdict {
		const situation = situationAt(call, request);
		if (this.hostBudget) situation.hostWaitMs = this.hostBudget.waitMs(request.target);
		return judgeUrl(this.policy, request, situation);
	}

	/** Whatever ended a call, as the error that its caller gets. A refusal becomes the last hop's verdict. */
	fail(call: Call, error: unknown): HttpFetchError {
		const hop = call.hops.at(-1);
		if (hop && error instanceof Refused) {
			hop.verdict = error.verdict;
			hop.address = error.verdict.outcome === 'refuse' ? error.verdict.address : undefined;
		}
		return this.exit.error(toFetchError(this.policy, call, error));
	}

	/** Adds to a call and its request what the conversation says about them. */
	#prepare(request: FetchArguments, ctx: CallContext, call: Call): Call {
		if (ctx.approved === true) call.situation.approval = { request, objections: ctx.approvedObjections };
		if (this.#sessionCalls && !ctx.operator) {
			call.situation.earlierCalls =
				ctx.conversation?.parentCalls ?? ctx.conversation?.calls ?? this.#sessionCalls.count(ctx.sessionId);
		}
		call.situation.freeUrl = freeUrl(call, request, ctx);
		// The server sees when the client leaves, so the model must not choose that either.
		if (call.situation.freeUrl) Object.assign(request, defaultLimits(this.policy));
		return call;
	}

	async #read(request: DocumentRequest, ctx: CallContext, call: Call): Promise<FetchedDocument> {
		call.deadline = new Deadline(request.timeoutMs, ctx.signal);
		try {
			return await readDocument(this, await followHops(this, request, call), request, call);
		} finally {
			call.deadline.close();
		}
	}
}

export function createEngine(config: HttpFetchConfig, options: EngineOptions = {}): Engine {
	return new Engine(config, options);
}
