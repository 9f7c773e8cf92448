import type { Deadline } from '../deadline.ts';
import { HttpFetchError } from '../httpFetchError.ts';
import { convert, formatFor } from './convert.ts';
import { findResult } from './findResult.ts';
import { selectFrom, shapeOfResponse } from './json/readJson.ts';
import {
	NOT_SELECTED,
	noteOf,
	REDIRECT_HELD,
	sectionNote,
	SELECTED_NOTHING,
	STREAM_STILL_OPEN,
	USE_SELECT,
} from './notes.ts';
import type { Content, Document, ScrubbedResponse, View } from './response.ts';
import { resultOf, totalChars, type HttpFetchResult } from './result.ts';

/** Of JSON that does not fit: enough for a model to see some values beside the shape. */
const SAMPLE_CHARS = 2000;
/** A section of which a page shows less than this is as good as past it. */
const SECTION_CHARS = 200;

/** One response, to be read any number of times and in any view. It keeps its latest conversion. */
export class Reader {
	readonly ref: string;
	readonly #response: ScrubbedResponse;
	#latest: { key: string; document: Document } | undefined;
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
	 * @param remark Added to the note.
	 * @throws {HttpFetchError}
	 */
	async read(view: View, deadline: Deadline, remark?: string): Promise<HttpFetchResult> {
		const document = await this.#documentIn(view, deadline);
		if (view.find !== undefined) {
			const { result, matchAtStart } = await findResult(document, view.find, view, remark);
			this.#matchedAtStart ||= matchAtStart;
			return result;
		}
		const result = await this.#pageOf(
			document,
			view.offset === 1 && this.#matchedAtStart ? { ...view, offset: 0 } : view,
			deadline,
			remark
		);
		if (result.nextOffset === 1) this.#matchedAtStart = false;
		return result;
	}

	/** A page that is not the whole says how to get at the rest. */
	async #pageOf(document: Document, view: View, deadline: Deadline, remark?: string): Promise<HttpFetchResult> {
		const noted = (note?: string): Document => ({ ...document, note: noteOf(note, remark, document.note) });
		if (document.selectedNothing) return resultOf(noted(SELECTED_NOTHING), view, document.shape ?? undefined);
		const result = resultOf(remark ? noted() : document, view);
		if (result.nextOffset === undefined || view.offset > 0) return result;
		const { section = 0 } = document;
		if (section > Math.max(0, result.nextOffset - SECTION_CHARS)) return resultOf(noted(sectionNote(section)), view);
		if (document.shape === undefined) document.shape = await shapeOfResponse(this.#response, deadline);
		if (document.shape === null) return result;
		const maxChars = view.forModel && view.maxChars === Infinity ? SAMPLE_CHARS : view.maxChars;
		return resultOf(noted(view.forModel ? USE_SELECT : undefined), { ...view, maxChars }, document.shape);
	}

	async #contentIn({ format, select }: View, deadline: Deadline): Promise<Content> {
		const response = this.#response;
		const whole = (): Promise<Content> => convert(response, formatFor(response, format), deadline);
		if (select === undefined) return whole();
		if (response.status < 300) return selectFrom(response, select, deadline);
		// An expression for the data would hide what the server said in its place.
		const selected = await selectFrom(response, select, deadline).catch((error: unknown) => {
			if (!(error instanceof HttpFetchError)) throw error;
		});
		if (selected && !selected.selectedNothing) return selected;
		const content = await whole();
		return { ...content, note: noteOf(NOT_SELECTED, content.note) };
	}

	async #documentIn(view: View, deadline: Deadline): Promise<Document> {
		const key = `${formatFor(this.#response, view.format)} ${view.select ?? ''}`;
		if (this.#latest?.key === key) return this.#latest.document;
		const content = await this.#contentIn(view, deadline);
		const { status, headers, finalUrl, type, redirectHeld, stillOpen } = this.#response;
		const document = { ref: this.ref, status, headers, finalUrl, contentType: type.essence, ...content };
		document.note = noteOf(redirectHeld && REDIRECT_HELD, stillOpen && STREAM_STILL_OPEN, content.note);
		this.#latest = { key, document };
		return document;
	}
}
