// The console runs this file in a browser, so it imports nothing.

/** Control characters, line and paragraph separators, and the marks that reorder text. */
const UNPRINTABLE = /(?![\n\t])[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

const INVISIBLE_KINDS = [
	// Control, format, private-use and unassigned characters, and lone surrogates.
	/\p{C}/u,
	// Among them are variation selectors, tags and Hangul fillers.
	/\p{Default_Ignorable_Code_Point}/u,
	/(?! )\p{Z}/u,
	// Symbols, letters and marks that fonts leave blank.
	/[\u2800\u303f\ufffc\u{13441}\u{13442}\u{1d159}]|\u2d7f|\u{1107f}|\u{16fe4}/u,
	// A combining mark that is drawn over its twin, or lost in a pile. Ordinary writing stacks up to four.
	/(?<mark>[\p{Mn}\p{Me}])(?<=\k<mark>{2}|[\p{Mn}\p{Me}]{5})/u,
].map(({ source }) => source);

const INVISIBLE = new RegExp(INVISIBLE_KINDS.join('|'), 'gu');
/** Also a space that ends a line, and a backslash that would pass for the start of a spelled-out character. */
const MISLEADING = new RegExp([...INVISIBLE_KINDS, / $|\\(?=u\{)/u.source].join('|'), 'gmu');

function jsonEscape(character: string): string {
	return character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/**
 * For what an approver reads: writes whatever is not plainly visible as `\u{200B}`. No two texts give the same
 * result, so apply it once. With `keepLines`, line feeds stay.
 */
export function spellOut(text: string, { keepLines = false } = {}): string {
	return text.replace(MISLEADING, (character) =>
		keepLines && character === '\n' ? character : `\\u{${character.codePointAt(0)!.toString(16).toUpperCase()}}`
	);
}

/** Makes outside text safe as part of one line of a log or terminal, with nothing hidden. Valid JSON stays valid. */
export function oneLine(text: string): string {
	return text.replace(INVISIBLE, jsonEscape);
}

/** Makes a page safe for a terminal, and keeps its lines, tabs, joiners and spaces. Valid JSON stays valid. */
export function printable(text: string): string {
	return text.replaceAll('\r\n', '\n').replace(UNPRINTABLE, jsonEscape);
}

export function shorten(text: string, maxLength: number): string {
	return text.length <= maxLength ? text : `${text.slice(0, maxLength - 1).toWellFormed()}…`;
}

export function listSome(items: readonly string[], most: number, separator = ', '): string {
	const shown = items.slice(0, most).join(separator);
	return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}
