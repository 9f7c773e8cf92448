import { createHash, randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { isSafeMethod } from '../config/options.ts';
import type { GateRequest } from '../gate/request.ts';
import { withoutFragment } from '../gate/policy/url.ts';
import type { Reader } from '../reading/reader.ts';
import type { View } from '../reading/response.ts';

export interface CachedResponse {
	reader: Reader;
	sessionId: string | undefined;
	/** The data guard's label, which every reading carries. */
	confidential: boolean;
	/** The `maxBytes` at which its body was cut. */
	cutAt: number | undefined;
	/** For the record of a call that reads it. */
	source: { method: string; url: string };
	finalUrl: string;
}

export const MAX_RESPONSES = 1024;
const MAX_SIZE = 48_000_000;
const IDLE_MS = 30 * 60_000;
const MAX_UNSAFE_REQUESTS = 100_000;

/** 64 random bits, which say nothing of other calls. The letter keeps a model from writing it as a number. */
export function newRef(): string {
	const uuid = randomUUID();
	return `r${uuid.slice(0, 4)}${uuid.slice(-12)}`;
}

/** A hash, so that neither a body nor a caller's credential is kept. */
export function requestKey(sessionId: string | undefined, { method, url, headers, body }: GateRequest): string {
	const sorted = Object.entries(headers).sort(([a], [b]) => (a < b ? -1 : 1));
	const request = JSON.stringify([sessionId, method, withoutFragment(url), sorted, body]);
	return createHash('sha256').update(request).digest('base64');
}

/** What conversations can read again without a request: by `ref`, or by repeating the request with an offset or a search. */
export class ResponseCache {
	readonly #byRef = new LRUCache<string, CachedResponse>({
		max: MAX_RESPONSES,
		maxSize: MAX_SIZE,
		ttl: IDLE_MS,
		updateAgeOnGet: true,
	});
	/** The ref of each result that gave an offset, by its request and the text that offsets count in. */
	readonly #paged = new LRUCache<string, string>({ max: MAX_RESPONSES });
	/** The latest ref for each request that a search must not repeat. It outlasts the response by far. */
	readonly #unsafe = new LRUCache<string, string>({ maxSize: MAX_UNSAFE_REQUESTS, sizeCalculation: () => 1 });

	get(sessionId: string | undefined, ref: string | undefined): CachedResponse | undefined {
		const own = ref !== undefined && this.#byRef.peek(ref)?.sessionId === sessionId;
		return own ? this.#byRef.get(ref) : undefined;
	}

	/** Also after each reading, which can change its size. One over the whole budget stays, alone, or it could not be read. */
	set(cached: CachedResponse): void {
		const { ref, size } = cached.reader;
		// The cache takes a new size only with a new value.
		this.#byRef.set(ref, { ...cached }, { size: Math.min(MAX_SIZE, size + 1) });
	}

	forget(ref: string): void {
		this.#byRef.delete(ref);
	}

	pagedRef(sessionId: string | undefined, request: GateRequest, view: View): string | undefined {
		return this.#paged.get(pagedKey(sessionId, request, view));
	}

	/** Without a ref, it forgets the earlier text. */
	setPaged(sessionId: string | undefined, request: GateRequest, view: View, ref: string | undefined): void {
		if (ref !== undefined || this.#paged.size > 0) this.#paged.set(pagedKey(sessionId, request, view), ref);
	}

	unsafeRef(sessionId: string | undefined, request: GateRequest): string | undefined {
		return this.#unsafe.get(requestKey(sessionId, request));
	}

	/** For a request that is about to be sent. Gives the function that takes this back, should it never leave. */
	setSent(sessionId: string | undefined, request: GateRequest, ref: string): (() => void) | undefined {
		if (isSafeMethod(request.method)) return undefined;
		const key = requestKey(sessionId, request);
		const earlier = this.#unsafe.get(key);
		this.#unsafe.set(key, ref);
		return () => this.#unsafe.peek(key) === ref && this.#unsafe.set(key, earlier);
	}
}

function pagedKey(sessionId: string | undefined, request: GateRequest, { format, select }: View): string {
	return JSON.stringify([requestKey(sessionId, request), format, select]);
}
