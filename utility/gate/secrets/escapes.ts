/** What an escape stands for, and how many characters it takes. */
export type Reading = [meaning: string, length: number];

/** The most bytes that one byte takes in any escape below, in UTF-16. */
export const MAX_GROWTH = 24;

const PERCENT = /%([\da-f]{2})([\da-f]{2})?/iy;
/** Python writes a cookie's `;` and `,` in octal. */
const NUMERIC = /\\{1,2}(?:u([\da-f]{4})|x([\da-f]{2})|([0-3][0-7]{2}))/iy;
const ENTITY = /&(?:#0{0,4}([1-9]\d{0,6})|#x0{0,4}([1-9a-f][\da-f]{0,5})|([a-z]{2,6}));/iy;
/** HTML's names for ASCII punctuation, in the order of the characters. */
const ENTITY_NAMES =
	'excl quot num dollar percnt amp apos lpar rpar ast plus comma period sol colon semi lt equals gt quest commat lbrack bsol rsqb hat lowbar grave lbrace vert rcub';
const PUNCTUATION = '!"#$%&\'()*+,./:;<=>?@[\\]^_`{|}';
const NAMED_ENTITIES = new Map(ENTITY_NAMES.split(' ').map((name, index) => [name, PUNCTUATION[index]!]));
/** JSON inside JSON puts three before a quote. */
const MAX_BACKSLASHES = 3;

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
	pattern.lastIndex = index;
	return pattern.exec(text);
}

const fromHex = (digits: string): string => String.fromCharCode(parseInt(digits, 16));

/** A byte reads as its Latin-1 character. A URL inside a URL is encoded twice. */
function percent(text: string, index: number): Reading[] {
	const [, first, second] = matchAt(PERCENT, text, index) ?? [];
	if (!first) return [];
	const once: Reading = [fromHex(first), 3];
	return first === '25' && second ? [once, [fromHex(second), 5]] : [once];
}

function backslash(text: string, index: number): Reading[] {
	const [whole, unit, byte, octal] = matchAt(NUMERIC, text, index) ?? [];
	const code = octal ? parseInt(octal, 8) : parseInt(unit ?? byte ?? '', 16);
	const readings: Reading[] = whole ? [[String.fromCharCode(code), whole.length]] : [];
	for (let count = 1; count <= MAX_BACKSLASHES && text[index + count - 1] === '\\'; count++) {
		const escaped = text[index + count];
		if (escaped) readings.push([escaped, count + 1]);
	}
	return readings;
}

function entity(text: string, index: number): Reading[] {
	const [whole, decimal, hex, name] = matchAt(ENTITY, text, index) ?? [];
	if (!whole) return [];
	const named = NAMED_ENTITIES.get(name?.toLowerCase() ?? '');
	if (name) return named ? [[named, whole.length]] : [];
	const code = hex ? parseInt(hex, 16) : Number(decimal);
	return code <= 0x10ffff ? [[String.fromCodePoint(code), whole.length]] : [];
}

const NONE: readonly Reading[] = [];

/** Every way to read an escape of a URL, a form, JSON, a cookie, markdown or HTML that starts at `index`. */
export function escapesAt(text: string, index: number): readonly Reading[] {
	switch (text[index]) {
		case '%':
			return percent(text, index);
		case '&':
			return entity(text, index);
		case '+':
			return [[' ', 1]];
		case '\\':
			return backslash(text, index);
		default:
			return NONE;
	}
}
