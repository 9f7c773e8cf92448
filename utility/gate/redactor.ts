import type { Deadline } from '../deadline.ts';
import { HttpFetchError } from '../httpFetchError.ts';
import type { Scrub, Scrubbed } from '../scrubbed.ts';
import { oneLine, shorten } from '../text.ts';
import { TimeSlice } from '../timeSlice.ts';
import { isRecord } from '../values.ts';
import type { Scrubber } from './secrets/scrubber.ts';

const MAX_MESSAGE_LENGTH = 2000;
/** Scrubbing this many of the costliest characters takes about a millisecond. */
const PART_LENGTH = 8192;
/** Fields that hold one of our own words, which a program reads. */
const OWN_WORDS = new Set(['method', 'decision', 'reason', 'error', 'waived', 'basis']);

/** Takes the operator's secrets out of what leaves the gate: responses, converted text, errors and records. */
export class Redactor {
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
	text(text: string): Scrubbed {
		return (this.#scrubber?.scrub(text) ?? text) as Scrubbed;
	}

	/** A text of any size up to `length`, without holding the event loop. A secret that starts before that goes whole. */
	async longText(text: string, deadline: Deadline, length = text.length): Promise<Scrubbed> {
		const splitsCharacter = (text.codePointAt(length - 1) ?? 0) > 0xffff;
		const cut = Math.max(0, splitsCharacter ? length - 1 : length);
		if (!this.#scrubber) return text.slice(0, cut) as Scrubbed;
		const slice = new TimeSlice();
		const done = { position: 0 };
		let scrubbed = '';
		for (let from = 0; from < cut; from += PART_LENGTH) {
			if (slice.expired) await slice.yield(deadline);
			scrubbed += this.#scrubber.scrubPart(text, from, Math.min(cut, from + PART_LENGTH), done);
		}
		return scrubbed as Scrubbed;
	}

	/** Where a signed-in response was cut, a tail of fixed length goes from its converted text, whatever it holds. */
	afterConversion(signedIn: boolean): Scrub {
		return (text, deadline, wasCut) => {
			const tail = wasCut && signedIn ? (this.#scrubber?.longest ?? 0) * 2 : 0;
			return this.longText(text, deadline, text.length - tail);
		};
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
