import { codePoint } from 'dingbat-to-unicode';

const SYMBOL_FONT = /^(?:symbol|webdings|wingdings(?: [23])?)$/i;
/** Fonts that draw other things at the codes of letters, and for which there is no table. */
const UNKNOWN_FONT = /^(?:mt extra|marlett|(?:itc )?zapf ?dingbats|monotype sorts|bookshelf symbol 7)$/i;
/** Where Office keeps the characters of such fonts. */
const PRIVATE_USE = /[\uf020-\uf0ff]/g;

/** What a font draws for a text: in Symbol, `m` is μ. */
export function drawnText(text: string, font = '', onUnknown: () => void): string {
	const known = SYMBOL_FONT.test(font);
	return text.replace(isSymbolFont(font) ? /[!-~\xa1-\xff\uf020-\uf0ff]/g : PRIVATE_USE, (character) => {
		const drawn = known ? codePoint(font, character.charCodeAt(0) & 0xff)?.string : undefined;
		if (drawn === undefined) onUnknown();
		return drawn ?? '\ufffd';
	});
}

export function isSymbolFont(font = ''): boolean {
	return SYMBOL_FONT.test(font) || UNKNOWN_FONT.test(font);
}
