// Control characters, line and paragraph separators, and the marks that reorder text.
const UNPRINTABLE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

function escapeCharacter(character: string): string {
	return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Makes outside text safe as part of one line of a log or terminal. */
export function oneLine(text: string): string {
	return text.replace(UNPRINTABLE, escapeCharacter);
}

/** Makes outside text safe for a terminal, and keeps its lines and tabs. Valid JSON stays valid. */
export function printable(text: string): string {
	return text
		.replaceAll('\r\n', '\n')
		.replace(UNPRINTABLE, (character) => ('\n\t'.includes(character) ? character : escapeCharacter(character)));
}

export function shorten(text: string, maxLength: number): string {
	return text.length <= maxLength ? text : `${text.slice(0, maxLength - 1).toWellFormed()}…`;
}

export function listSome(items: readonly string[], most: number, separator = ', '): string {
	const shown = items.slice(0, most).join(separator);
	return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}
