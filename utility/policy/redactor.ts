/** Reads the same in markdown, HTML, JSON and a URL's path, and is no part of a valid host. */
export const REDACTED = '(redacted)';

const NAMED_ENTITIES = new Map([
	['&', '&amp;'],
	['<', '&lt;'],
	['>', '&gt;'],
	['"', '&quot;'],
	["'", '&apos;'],
	[' ', '\\+'],
]);

/** The most bytes that one byte of a secret takes in any spelling below, in UTF-16. */
const MAX_GROWTH = 24;
/** Shorter pieces of base64 turn up by chance. */
const MIN_BASE64_LENGTH = 6;

const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, '0');
const unitsOf = (text: string): string[] => text.split('').map((unit) => hex(unit.charCodeAt(0), 4));
const literal = (text: string): string => unitsOf(text).reduce((pattern, unit) => `${pattern}\\u${unit}`, '');

/** A pattern for one character: as it is, or escaped for a URL, JSON, HTML or markdown. */
function spellings(character: string): string {
	const code = character.codePointAt(0)!;
	const bytes = Buffer.from(character);
	const options = [
		[...bytes].map((byte) => `%(?:25)?${hex(byte, 2)}`).join(''),
		unitsOf(character).reduce((pattern, unit) => `${pattern}\\\\{1,2}u${unit}`, ''),
		`&#0{0,4}${code};`,
		`&#x0{0,4}${hex(code, 1)};`,
		NAMED_ENTITIES.get(character),
		// Headers travel as Latin-1 and bodies mostly as UTF-8, and a server may read either as the other.
		code > 0x7f && `${literal(bytes.toString('latin1'))}|\\ufffd|%${hex(code, 2)}`,
		/[a-z0-9]/i.test(character) ? character : `\\\\{0,3}${literal(character)}`,
	];
	return `(?:${options.filter(Boolean).join('|')})`;
}

/** A secret's base64 on its own, and what stays the same of it at each alignment inside longer text. */
function base64Forms(secret: string): string[] {
	const bytes = Buffer.from(secret);
	const inside = [0, 1, 2].map((shift) => {
		const encoded = Buffer.concat([Buffer.alloc(shift), bytes]).toString('base64');
		return encoded.slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3));
	});
	const forms = [bytes.toString('base64'), ...inside.filter((form) => form.length >= MIN_BASE64_LENGTH)];
	return forms.flatMap((form) => [form, form.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '')]);
}

/** One pattern for a long token is more than the engine compiles. No piece ends where an escape could begin. */
function compile(needle: string): RegExp[] {
	const pieces = needle.match(/.{1,32}(?:(?<=[%\\&]).)*/gsu) ?? [];
	return pieces.map((piece, index) => new RegExp(Array.from(piece, spellings).join(''), index === 0 ? 'gi' : 'yi'));
}

function* spansOf([head, ...rest]: RegExp[], text: string): Generator<[number, number]> {
	if (!head) return;
	head.lastIndex = 0;
	for (let match = head.exec(text); match; match = head.exec(text)) {
		let end = head.lastIndex;
		const whole = rest.every((piece) => {
			piece.lastIndex = end;
			const found = piece.test(text);
			end = piece.lastIndex;
			return found;
		});
		if (whole) yield [match.index, end];
		head.lastIndex = whole ? end : match.index + 1;
	}
}

/**
 * Removes secrets from text, whichever way a server echoes them. It acts on whole secrets only: acting on the start
 * of one would let a caller guess it a character at a time.
 */
export class Redactor {
	readonly #needles: RegExp[][];
	/** The length of the longest secret, in its longest plain form. */
	readonly longest: number;
	/** How far past a cut to read, so that a secret that spans the cut is seen whole. */
	readonly lookahead: number;

	constructor(secrets: readonly string[]) {
		const needles = new Set(secrets.filter(Boolean).flatMap((secret) => [secret, ...base64Forms(secret)]));
		this.#needles = [...needles].map(compile);
		this.longest = Math.max(0, ...[...needles].map((needle) => Buffer.byteLength(needle)));
		this.lookahead = this.longest * MAX_GROWTH;
	}

	/** Gives the text up to `cut`. A secret that starts before the cut is replaced whole. */
	scrub(text: string, cut = text.length): string {
		const spans = this.#needles.flatMap((needle) => [...spansOf(needle, text)]).sort((a, b) => a[0] - b[0]);
		let scrubbed = '';
		let position = 0;
		for (const [start, end] of spans) {
			if (start >= cut) break;
			if (start >= position) scrubbed += text.slice(position, start) + REDACTED;
			position = Math.max(position, end);
		}
		return scrubbed + text.slice(position, cut);
	}
}
