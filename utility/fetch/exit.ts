import { decodeText } from '../reading/decodeText.ts';
import type { MediaType } from '../reading/mediaType.ts';
import { characterStart } from '../reading/paging.ts';
import type { Scrubber } from '../secrets/scrubber.ts';
import { oneLine, shorten } from '../text.ts';
import { isRecord } from '../values.ts';
import { HttpFetchError } from './errors.ts';

const MAX_MESSAGE_LENGTH = 2000;
/** Fields that hold one of our own words, which a program reads. */
const OWN_WORDS = new Set(['method', 'decision', 'reason', 'error', 'waived']);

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

	/**
	 * @param wasCut Conversion joins what tags held apart, so a cut may have left the start of a secret at the end. A
	 * tail of fixed length then goes, whatever it holds.
	 */
	text(text: string, wasCut = false): string {
		const scrubber = this.#scrubber;
		if (!scrubber) return text;
		return scrubber.scrub(
			text,
			wasCut ? characterStart(text, Math.max(0, text.length - scrubber.longest * 2)) : text.length
		);
	}

	/** The text of a body's first `maxBytes`. `bytes` may run past that, by `lookahead`. */
	body(bytes: Buffer, type: MediaType, maxBytes: number): string {
		if (bytes.length <= maxBytes) return this.text(decodeText(bytes, type));
		// A cut inside a character decodes to a replacement character.
		const kept = decodeText(bytes.subarray(0, maxBytes), type).replace(/\ufffd$/, '');
		if (!this.#scrubber) return kept;
		// Decoded apart, the two can differ in charset, when the declaration itself lies past the cut.
		const whole = decodeText(bytes, type);
		return this.#scrubber.scrub(whole, characterStart(whole, Math.min(kept.length, whole.length)));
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
			if (typeof value === 'string' && !OWN_WORDS.has(key)) Reflect.set(data, key, this.text(value));
			else if (isRecord(value) || Array.isArray(value)) this.data(value);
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
}
