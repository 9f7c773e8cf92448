import type { Deadline } from '../deadline.ts';
import { decodeText } from '../reading/decodeText.ts';
import type { MediaType } from '../reading/mediaType.ts';
import { TimeSlice } from '../timeSlice.ts';
import { characterStart } from '../reading/paging.ts';
import type { EncodedText } from '../reading/types.ts';
import type { Scrubber } from '../gate/secrets/scrubber.ts';
import { oneLine, shorten } from '../text.ts';
import { isRecord } from '../values.ts';
import { HttpFetchError } from './errors.ts';

const MAX_MESSAGE_LENGTH = 2000;
/** Scrubbing this many of the costliest characters takes about a millisecond. */
const PART_LENGTH = 8192;
/** Fields that hold one of our own words, which a program reads. */
const OWN_WORDS = new Set(['method', 'decision', 'reason', 'error', 'waived', 'basis']);

/** The one way out of the engine for text: documents, errors, records and explanations lose the operator's secrets here. */
export class Exit {
	readonly #scrubber: Scrubber | undefined;

	constructor(scrubber: Scrubber | undefined) {
		this.#scrubber = scrubber;
	}

	get scrubs(): boolean {
		return this.#scrubber !== undefined;
	}

	/** How far past a cut to read, so that a secret that spans the cut is removed whole. */
	get lookahead(): number {
		return this.#scrubber?.lookahead ?? 0;
	}

	/** For a short text. */
	text(text: string): string {
		return this.#scrubber ? this.#scrubber.scrub(text) : text;
	}

	/**
	 * For a converted text, of any length.
	 *
	 * @param wasCut Conversion joins what tags held apart, so a cut may have left the start of a secret at the end. A
	 * tail of fixed length then goes, whatever it holds.
	 */
	converted(text: string, wasCut: boolean, deadline: Deadline): Promise<string> {
		const tail = wasCut ? (this.#scrubber?.longest ?? 0) * 2 : 0;
		return this.#inTurns(text, Math.max(0, text.length - tail), deadline);
	}

	/** The text of a body's first `maxBytes`. `bytes` may run past that, by `lookahead`. */
	async body(bytes: Buffer, type: MediaType, maxBytes: number, deadline?: Deadline): Promise<string> {
		if (bytes.length <= maxBytes) {
			const text = decodeText(bytes, type);
			return this.#scrubber && text.length > PART_LENGTH ? this.#inTurns(text, text.length, deadline) : this.text(text);
		}
		// A cut inside a character decodes to a replacement character.
		const kept = decodeText(bytes.subarray(0, maxBytes), type).replace(/\ufffd$/, '');
		if (!this.#scrubber) return kept;
		// Decoded apart, the two can differ in charset, when the declaration itself lies past the cut.
		const whole = decodeText(bytes, type);
		return this.#inTurns(whole, Math.min(kept.length, whole.length), deadline);
	}

	/** A whole page for conversion. One with no secret in it stays bytes, which move to a worker without a copy. */
	async page(bytes: Buffer, type: MediaType, deadline: Deadline): Promise<string | EncodedText> {
		if (!this.#scrubber) return { bytes, type };
		const text = decodeText(bytes, type);
		const scrubbed = await this.#inTurns(text, text.length, deadline);
		return scrubbed === text ? { bytes, type } : scrubbed;
	}

	/** A server chooses the names of its headers too. */
	headers(headers: Record<string, string>): Record<string, string> {
		if (!this.#scrubber) return headers;
		const scrubbed: Record<string, string> = {};
		for (const name in headers) scrubbed[this.text(name)] = this.text(headers[name]!);
		return scrubbed;
	}

	/** Scrubs, in place, every string of a value that we have just built, so that a new field cannot be forgotten. */
	data<Data extends object>(data: Data): Data {
		if (!this.#scrubber) return data;
		for (const key in data) {
			const value: unknown = data[key];
			if (typeof value === 'string' && !OWN_WORDS.has(key)) {
				const scrubbed = this.text(value);
				if (scrubbed !== value) Reflect.set(data, key, scrubbed);
			} else if (isRecord(value) || Array.isArray(value)) this.data(value);
		}
		return data;
	}

	error(error: HttpFetchError): HttpFetchError {
		const { code, name: _name, cause, ...details } = error;
		// A reason is one of our own words, unless it describes a field.
		if (details.field && details.reason) details.reason = this.text(details.reason);
		const message = oneLine(shorten(this.text(error.message), MAX_MESSAGE_LENGTH));
		return new HttpFetchError(code, message, { ...this.data(details), cause });
	}

	/** Scrubs a text up to `length` without holding the event loop, and makes no copy of one that has no secret. */
	async #inTurns(text: string, length: number, deadline: Deadline | undefined): Promise<string> {
		if (!this.#scrubber) return text;
		const cut = characterStart(text, length);
		const slice = new TimeSlice();
		const done = { position: 0 };
		let scrubbed: string | undefined;
		for (let from = 0; from < cut; from += PART_LENGTH) {
			if (slice.expired) await slice.yield(deadline);
			const to = Math.min(cut, from + PART_LENGTH);
			const part = this.#scrubber.scrubPart(text, from, to, done);
			if (scrubbed !== undefined || part !== text.slice(from, to)) scrubbed = (scrubbed ?? text.slice(0, from)) + part;
		}
		return scrubbed ?? text.slice(0, cut);
	}
}
