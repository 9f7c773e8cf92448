import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { isSafeMethod } from '../../config/options.ts';
import { Deadline } from '../../deadline.ts';
import type { Format } from '../../reading/types.ts';
import type { FetchArguments } from '../request/arguments.ts';
import type { CallContext } from '../context.ts';
import { pageDocument } from './convert.ts';
import type { FetchedDocument } from './document.ts';
import { invalid } from '../errors.ts';
import type { Exit } from '../exit.ts';
import { findResult } from './findResult.ts';
import { NOT_SENT_AGAIN } from './notes.ts';
import { resultOf, totalChars, type HttpFetchResult } from './result.ts';
import { withoutFragment } from '../request/url.ts';

const MAX_DOCUMENTS = 256;
const MAX_CHARS = 32_000_000;
const MAX_ANSWER_CHARS = 16_000_000;
const IDLE_MS = 30 * 60_000;

/** A hash, so that neither a body nor a caller's credential is kept. */
function keyOf(sessionId: string | undefined, { method, url, headers, body }: FetchArguments, format?: Format): string {
	const sorted = Object.entries(headers).sort(([a], [b]) => (a < b ? -1 : 1));
	const request = JSON.stringify([sessionId, method, withoutFragment(url), sorted, body, format]);
	return createHash('sha256').update(request).digest('base64');
}

function charsHeld(document: FetchedDocument): number {
	const { headers, omitted = '', page } = document;
	const source = typeof page?.html === 'string' ? page.html.length : 0;
	return Object.values(headers).reduce(
		(sum, { length }) => sum + length,
		totalChars(document) + omitted.length + source
	);
}

function shelf(maxSize: number, updateAgeOnGet: boolean): LRUCache<string, FetchedDocument> {
	// A document over the whole budget stays, alone, because otherwise it could not be read at all.
	const sizeCalculation = (document: FetchedDocument): number => Math.min(maxSize, charsHeld(document) + 1);
	return new LRUCache({ max: MAX_DOCUMENTS, maxSize, sizeCalculation, ttl: IDLE_MS, updateAgeOnGet });
}

/** What a conversation can read on in, or search, without sending its request again. */
export class PageCache {
	readonly #exit: Exit;
	/** Those of which a result gave an offset, by request and format. */
	readonly #documents = shelf(MAX_CHARS, true);
	/** The latest response to each request that a search must not repeat, in whichever format. */
	readonly #answers = shelf(MAX_ANSWER_CHARS, false);
	/** Those in which offset 1 was last given out for a match at 0, and so reads from 0. */
	readonly #matchedAtStart = new WeakSet<FetchedDocument>();

	constructor(exit: Exit) {
		this.#exit = exit;
	}

	/** Whether the call is answered from here. Such a call sends nothing, and so is never judged. */
	isLaterPage(sessionId: string | undefined, request: FetchArguments): boolean {
		return request.offset > 0 || this.#answerFor(sessionId, request) !== undefined;
	}

	/** The document for a call that is answered from here. */
	async documentFor(request: FetchArguments, { sessionId, signal }: CallContext): Promise<FetchedDocument> {
		const document = request.offset > 0 ? this.get(sessionId, request) : this.#answerFor(sessionId, request);
		if (!document)
			throw invalid(
				'offset',
				'reads on in the result of this same request, and there is none; start again at offset 0'
			);
		if (request.offset > 0 || !document.page) return document;
		const deadline = new Deadline(request.timeoutMs, signal);
		return pageDocument(this.#exit, document.page, request.format, deadline).finally(() => deadline.close());
	}

	/** The page or the matches that the call asks for. `held` says that the document came from here. */
	async resultOf(
		document: FetchedDocument,
		request: FetchArguments,
		ctx: CallContext,
		held: boolean
	): Promise<HttpFetchResult> {
		const { find, offset, maxChars, method } = request;
		const window = { offset, maxChars, maxResultBytes: ctx.maxResultBytes };
		let result: HttpFetchResult;
		if (find === undefined) {
			result = resultOf(
				document,
				offset === 1 && this.#matchedAtStart.has(document) ? { ...window, offset: 0 } : window
			);
			if (result.nextOffset === 1) this.#matchedAtStart.delete(document);
		} else {
			const found = await findResult(document, find, window, held && offset === 0 ? NOT_SENT_AGAIN : undefined);
			if (found.matchAtStart) this.#matchedAtStart.add(document);
			result = found.result;
		}

		const readsOn = offset === 0 && (result.nextOffset !== undefined || Boolean(result.matches?.length));
		const answers = !held && !isSafeMethod(method);
		if (readsOn) this.keep(ctx.sessionId, request, document);
		if (answers) this.#answers.set(keyOf(ctx.sessionId, request), document);
		// The caller may change what it is given.
		if (readsOn || answers || held) result.headers = { ...result.headers };
		return result;
	}

	get(sessionId: string | undefined, request: FetchArguments): FetchedDocument | undefined {
		return this.#documents.get(keyOf(sessionId, request, request.format));
	}

	keep(sessionId: string | undefined, request: FetchArguments, document: FetchedDocument): void {
		this.#documents.set(keyOf(sessionId, request, request.format), document);
	}

	/** For a request that is about to be sent again. */
	forget(sessionId: string | undefined, request: FetchArguments): void {
		if (this.#documents.size > 0) this.#documents.delete(keyOf(sessionId, request, request.format));
		if (!isSafeMethod(request.method)) this.#answers.delete(keyOf(sessionId, request));
	}

	#answerFor(sessionId: string | undefined, request: FetchArguments): FetchedDocument | undefined {
		return request.find === undefined ? undefined : this.#answers.get(keyOf(sessionId, request));
	}
}
