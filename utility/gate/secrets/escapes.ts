/** What an escape stands for, and how many characters it takes. */
export type Reading = [meaning: string, length: number];

/** The most bytes that one byte takes in any escape below, in UTF-16. */
export const MAX_GROWTH = 24;

const PERCENT = /%([\da-f]{2})([\da-f]{2})?/iy;
const UNICODE = /\\{1,2}u([\da-f]{4})/iy;
const ENTITY = /&(?:#0{0,4}([1-9]\d{0,6})|#x0{0,4}([1-9a-f][\da-f]{0,5})|(amp|lt|gt|quot|apos));/iy;
const NAMED_ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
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
	const unicode = matchAt(UNICODE, text, index);
	const readings: Reading[] = unicode ? [[fromHex(unicode[1]!), unicode[0].length]] : [];
	for (let count = 1; count <= MAX_BACKSLASHES && text[index + count - 1] === '\\'; count++) {
		const escaped = text[index + count];
		if (escaped) readings.push([escaped, count + 1]);
	}
	return readings;
}

function entity(text: string, index: number): Reading[] {
	const [whole, decimal, hex, name] = matchAt(ENTITY, text, index) ?? [];
	if (!whole) return [];
	if (name) return [[NAMED_ENTITIES[name.toLowerCase()]!, whole.length]];
	const code = hex ? parseInt(hex, 16) : Number(decimal);
	return code <= 0x10ffff ? [[String.fromCodePoint(code), whole.length]] : [];
}

const READERS: Record<string, (text: string, index: number) => Reading[]> = {
	'%': percent,
	'&': entity,
	'+': () => [[' ', 1]],
	'\\': backslash,
};

const STARTS = Uint8Array.from({ length: 0x80 }, (_, unit) => Number(String.fromCharCode(unit) in READERS));

const ANY_START = new RegExp(`[${Object.keys(READERS).join('').replace('\\', '\\\\')}]`, 'g');

/** The first place from `index` on where an escape may start. */
export function nextEscape(text: string, index: number): number {
	ANY_START.lastIndex = index;
	return ANY_START.test(text) ? ANY_START.lastIndex - 1 : Infinity;
}

export function mayStartEscape(unit: number): boolean {
	return unit >= 0 && unit < 0x80 && STARTS[unit] === 1;
}

/** Every way to read an escape of a URL, a form, JSON, markdown or HTML that starts at `index`. */
export function escapesAt(text: string, index: number): Reading[] {
	return READERS[text[index]!]?.(text, index) ?? [];
}
