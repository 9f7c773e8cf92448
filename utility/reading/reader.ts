import type { Deadline } from '../deadline.ts';
import { NO_TEXT } from '../scrubbed.ts';
import { convert } from './convert.ts';
import { findResult } from './findResult.ts';
import { noteOf, REDIRECT_HELD, STREAM_STILL_OPEN } from './notes.ts';
import type { Document, ScrubbedResponse, View } from './response.ts';
import { resultOf, totalChars, type HttpFetchResult } from './result.ts';
import type { Format } from './types.ts';

/** One response, to be read any number of times and in any view. It keeps its latest conversion. */
export class Reader {
	readonly ref: string;
	#response: ScrubbedResponse;
	#latest: { format: Format | undefined; document: Document } | undefined;
	/** Whether offset 1 was last given out for a match at 0, and so reads from 0. */
	#matchedAtStart = false;

	constructor(response: ScrubbedResponse, ref: string) {
		this.#response = response;
		this.ref = ref;
	}

	/** The characters and bytes that it holds now. */
	get size(): number {
		const { content, headers, finalUrl } = this.#response;
		const document = this.#latest?.document;
		const converted =
			document && document.body !== content ? totalChars(document) + (document.omitted?.length ?? 0) : 0;
		let size = content.length + finalUrl.length + converted;
		for (const name in headers) size += name.length + headers[name]!.length;
		return size;
	}

	/**
	 * @param remark Added to the note of a search.
	 * @throws {HttpFetchError}
	 */
	async read(view: View, deadline: Deadline, remark?: string): Promise<HttpFetchResult> {
		const document = await this.#documentIn(view.format, deadline);
		if (view.find !== undefined) {
			const { result, matchAtStart } = await findResult(document, view.find, view, remark);
			this.#matchedAtStart ||= matchAtStart;
			return result;
		}
		const result = resultOf(document, view.offset === 1 && this.#matchedAtStart ? { ...view, offset: 0 } : view);
		if (result.nextOffset === 1) this.#matchedAtStart = false;
		return result;
	}

	async #documentIn(wanted: Format | undefined, deadline: Deadline): Promise<Document> {
		const response = this.#response;
		const format = response.kind === 'html' ? wanted : undefined;
		if (this.#latest && this.#latest.format === format) return this.#latest.document;
		const content = await convert(response, format, deadline);
		const { status, headers, finalUrl, type, redirectHeld, stillOpen } = response;
		const note = noteOf(redirectHeld && REDIRECT_HELD, stillOpen && STREAM_STILL_OPEN, content.note);
		const document = { ...content, ref: this.ref, status, headers, finalUrl, contentType: type.essence, note };
		this.#latest = { format, document };
		// A file has one text whatever the format, so its bytes are needed no more.
		if (typeof response.content !== 'string') this.#response = { ...response, content: NO_TEXT };
		return document;
	}
}
