import { isSafeMethod, type HttpFetchConfig } from '../config/options.ts';
import type { Call } from '../gate/call.ts';
import { Gate, type GateOptions } from '../gate/gate.ts';
import type { Policy } from '../gate/policy/policy.ts';
import { Recorder, type WriteRecord } from '../gate/recorder.ts';
import type { LimitedRequest } from '../gate/request.ts';
import { HttpFetchError, invalid } from '../httpFetchError.ts';
import { NOT_SENT_AGAIN } from '../reading/notes.ts';
import { Reader } from '../reading/reader.ts';
import type { HttpFetchResult } from '../reading/result.ts';
import { parseArguments, tryArguments, type FetchArguments } from './arguments.ts';
import type { CallContext, Label } from './context.ts';
import { ResponseCache, newRef, requestKey, type CachedResponse } from './responseCache.ts';
import { Slot } from './largeBodySlots.ts';

/** A call sends a request, or else reads what is cached under a ref, which `field` asked for and which may be gone. */
type Source = { request: LimitedRequest } | { ref: string | undefined; field: keyof typeof GONE };

const NOT_REPEATED =
	'would search the response to this request, which was sent before, and that response is not cached. Nothing was sent now; only a call without find and select sends it again';
const GONE = {
	ref: 'names no response of this conversation: it is mistyped, or is no longer cached. Fetch its url again',
	offset: 'reads on in the result of this same request, and there is none; start again at offset 0',
	find: NOT_REPEATED,
	select: NOT_REPEATED,
};

/** A gate, and the responses that came through it. Every front end makes its calls on one. */
export class Engine {
	readonly gate: Gate;
	readonly policy: Policy;
	readonly #cache = new ResponseCache();

	/** `config` must have been resolved. */
	constructor(config: HttpFetchConfig, options: GateOptions) {
		this.gate = new Gate(config, options);
		this.policy = this.gate.policy;
	}

	/** What a call would send. Undefined for one that reads a cached response, or whose arguments are not valid. */
	requestOf(args: unknown, ctx: CallContext): LimitedRequest | undefined {
		const parsed = tryArguments(this.policy, args, ctx);
		const source = parsed && this.#sourceOf(parsed, ctx);
		return source && 'request' in source ? source.request : undefined;
	}

	/**
	 * One call, from its arguments to a page of its result.
	 *
	 * @throws {HttpFetchError}
	 */
	async fetch(
		args: unknown,
		ctx: CallContext = {},
		write?: WriteRecord,
		parse = parseArguments
	): Promise<HttpFetchResult> {
		const call = this.gate.open(ctx);
		const recorder = (call.recorder = write && new Recorder(this.gate, call, write, args));
		let reread: Label | undefined;
		let failure: HttpFetchError | undefined;
		try {
			const parsed = parse(this.policy, args, ctx);
			const source = this.#sourceOf(parsed, ctx);
			if ('request' in source) return await this.#send(call, source.request, parsed);

			const cached = this.#cache.get(ctx.sessionId, source.ref);
			reread = { confidential: cached?.confidential ?? !call.guard, kept: true };
			if (!cached) throw invalid(source.field, GONE[source.field]);
			if (parsed.ref && (parsed.maxBytes ?? 0) > (cached.cutAt ?? Infinity))
				throw invalid('maxBytes', 'cannot make a cached response longer; give it with the url, in place of ref');
			if (recorder) [recorder.intended, recorder.cached] = [cached.source, parsed.view];
			call.startClock(parsed.timeoutMs);
			const searchesAgain = source.field === 'find' || source.field === 'select';
			return await this.#read(call, cached, parsed, searchesAgain ? NOT_SENT_AGAIN : undefined);
		} catch (error) {
			throw (failure = this.gate.fail(call, error));
		} finally {
			call.close();
			if (recorder) await recorder.finish(failure);
			if (reread) ctx.onLabel?.(reread);
			else if (call.guard) ctx.onLabel?.(call.label);
		}
	}

	/** A cached response, for code of ours to look into. That is no call, so it has no record and no label. */
	cached(sessionId: string | undefined, ref: string): CachedResponse | undefined {
		return this.#cache.get(sessionId, ref);
	}

	forget(ref: string): void {
		this.#cache.forget(ref);
	}

	#sourceOf({ request, ref, view }: FetchArguments, ctx: CallContext): Source {
		if (!request) return { ref, field: 'ref' };
		if (view.offset > 0) return { ref: this.#cache.pagedRef(ctx.sessionId, request, view), field: 'offset' };
		const field = (['find', 'select'] as const).find((name) => view[name] !== undefined);
		if (!field || isSafeMethod(request.method) || ctx.sessionless) return { request };
		const earlier = this.#cache.unsafeRef(ctx.sessionId, request);
		return earlier !== undefined || this.#isInHistory(request, ctx) ? { ref: earlier, field } : { request };
	}

	/** A stored conversation outlasts this process. */
	#isInHistory(request: LimitedRequest, ctx: CallContext): boolean {
		const key = requestKey(ctx.sessionId, request);
		return [...(ctx.conversation?.earlierFetches() ?? [])].some((args) => {
			const earlier = tryArguments(this.policy, args, ctx)?.request;
			return earlier?.method === request.method && requestKey(ctx.sessionId, earlier) === key;
		});
	}

	async #send(call: Call, request: LimitedRequest, parsed: FetchArguments): Promise<HttpFetchResult> {
		const { sessionId, sessionless } = call.caller;
		const [ref, slot] = [newRef(), new Slot()];
		this.#cache.setPaged(sessionId, request, parsed.view, undefined);
		const unsend = sessionless ? undefined : this.#cache.setSent(sessionId, request, ref);
		try {
			const response = await this.gate.fetch(call, request, (kind) =>
				call.deadline.race((signal) => slot.take(kind, signal, call))
			);
			slot.keep();
			const source = { method: request.method, url: request.url.href };
			const { confidential } = call.label;
			const cached = {
				reader: new Reader(response, ref),
				sessionId,
				confidential,
				cutAt: response.cut?.maxBytes,
				source,
				finalUrl: response.finalUrl,
			};
			return await this.#read(call, cached, parsed);
		} finally {
			slot.leave();
			if (!call.sent) unsend?.();
		}
	}

	async #read(
		call: Call,
		cached: CachedResponse,
		{ request, view, keep }: FetchArguments,
		remark?: string
	): Promise<HttpFetchResult> {
		const { reader, sessionId } = cached;
		try {
			const result = await call.deadline.during('reading', () => reader.read(view, call.deadline, remark));
			if (keep) this.#cache.set(cached);
			const gaveOffset = result.nextOffset !== undefined || Boolean(result.matches?.length);
			if (request && gaveOffset) this.#cache.setPaged(sessionId, request, view, reader.ref);
			return result;
		} catch (error) {
			if (!keep || !request || !(error instanceof HttpFetchError) || error.field !== 'select') throw error;
			// Another expression may work, and should not cost another request.
			this.#cache.set(cached);
			error.message += `. The response is cached: read it with ref "${reader.ref}"`;
			throw error;
		}
	}
}

export function createEngine(config: HttpFetchConfig, options: GateOptions = {}): Engine {
	return new Engine(config, options);
}
