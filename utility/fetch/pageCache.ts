import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { FetchArguments } from './arguments.ts';
import type { CallContext } from './context.ts';
import type { FetchedDocument } from './document.ts';
import { invalid } from './errors.ts';
import { resultOf, totalChars, type HttpFetchResult } from './result.ts';
import { withoutFragment } from './url.ts';

const MAX_DOCUMENTS = 256;
const MAX_CHARS = 32_000_000;
const IDLE_MS = 30 * 60_000;

/** A hash, so that neither a body nor a caller's credential is kept. */
function keyOf(sessionId: string | undefined, { method, url, headers, body, format }: FetchArguments): string {
	const sorted = Object.entries(headers).sort(([a], [b]) => (a < b ? -1 : 1));
	const request = JSON.stringify([sessionId, method, withoutFragment(url), sorted, body, format]);
	return createHash('sha256').update(request).digest('base64');
}

/** Documents that took more than one page, each for the conversation and the request that fetched it. */
export class PageCache {
	readonly #documents = new LRUCache<string, FetchedDocument>({
		max: MAX_DOCUMENTS,
		maxSize: MAX_CHARS,
		// A document over the whole budget stays, alone, because otherwise it could not be read at all.
		sizeCalculation: (document) => Math.min(MAX_CHARS, totalChars(document) + 1),
		ttl: IDLE_MS,
		updateAgeOnGet: true,
	});

	/** Whether the call is answered from here. Such a call sends nothing, and so is never judged. */
	isLaterPage(_sessionId: string | undefined, request: FetchArguments): boolean {
		return request.offset > 0;
	}

	documentFor(sessionId: string | undefined, request: FetchArguments): FetchedDocument {
		const document = this.get(sessionId, request);
		if (document) return document;
		throw invalid('offset', 'reads on in the result of this same request, and there is none; start again at offset 0');
	}

	/** The page that the call asks for. A new document is kept when more follows. */
	resultOf(
		document: FetchedDocument,
		request: FetchArguments,
		{ sessionId, maxResultBytes }: CallContext
	): HttpFetchResult {
		const { offset, maxChars } = request;
		const result = resultOf(document, { offset, maxChars, maxResultBytes });
		if (offset === 0 && result.nextOffset !== undefined) {
			this.keep(sessionId, request, { ...document, headers: { ...document.headers } });
		}
		return result;
	}

	get(sessionId: string | undefined, request: FetchArguments): FetchedDocument | undefined {
		return this.#documents.get(keyOf(sessionId, request));
	}

	keep(sessionId: string | undefined, request: FetchArguments, document: FetchedDocument): void {
		this.#documents.set(keyOf(sessionId, request), document);
	}

	forget(sessionId: string | undefined, request: FetchArguments): void {
		if (this.#documents.size > 0) this.#documents.delete(keyOf(sessionId, request));
	}
}
