const IGNORED =
	// What is not drawn, then the accents of Latin, Greek and Cyrillic, and the vowel signs of Hebrew and Arabic.
	/\p{Default_Ignorable_Code_Point}|(?=\p{M})[\u0300-\u0337\u0339-\u036f\u0591-\u05c7\u064b-\u065f\u0670]|\u0640/gu;
const TYPOGRAPHY: readonly [RegExp, string][] = [
	[/[‘’‚‛‹›′ʼʻ´׳]/g, "'"],
	[/[“”„‟«»″״]/g, '"'],
	[/\p{Dash}/gu, '-'],
	[/[⁄∕]/g, '/'],
	[/[\s\u0085]/g, ' '],
	[/œ/g, 'oe'],
	[/æ/g, 'ae'],
];
/** Scripts without spaces between words, in which a line may break anywhere. */
const UNSPACED = /[\u0e00-\u0eff\u3001-\u30ff\u3400-\u9fff]/;
const MAX_CACHED = 20_000;

function plainTypography(text: string): string {
	return TYPOGRAPHY.reduce((plain, [pattern, replacement]) => plain.replace(pattern, replacement), text);
}

function foldCharacter(character: string): string {
	// Before as well as after, since `´` decomposes to a space and a small dash to a dash.
	const decomposed = plainTypography(character).normalize('NFKD');
	// By way of upper case, `ß` becomes `ss` and a final sigma an ordinary one.
	return plainTypography(decomposed.replace(IGNORED, '').toLowerCase().toUpperCase().toLowerCase());
}

const ASCII = Array.from({ length: 128 }, (_, code) => foldCharacter(String.fromCharCode(code)));

/** What keeps `10³` from becoming 103, and `1½` from becoming 11/2. */
function separatorAfterDigit(character: string): string {
	if (/[²³¹⁰-⁻]/.test(character)) return '^';
	return /[₀-₋]/.test(character) ? '_' : /\p{No}/u.test(character) ? ' ' : '';
}

/** Folds a text, a code point at a time, so that spellings which a reader takes for the same become the same. */
export class Folder {
	readonly #cache = new Map<number, string>();
	readonly #unspacedAfter: string | undefined;
	#last = '';
	#afterDigit = false;

	/** A space after the character `unspacedAfter` does not count. */
	constructor(unspacedAfter?: string) {
		this.#unspacedAfter = unspacedAfter;
	}

	fold(code: number): string {
		let folded = code < 128 ? ASCII[code]! : this.#beyondAscii(code);
		this.#afterDigit = code >= 0x30 && code <= 0x39;
		if (folded === ' ') {
			const last = this.#last;
			if (last === ' ' || last === this.#unspacedAfter || (last > '\u0e00' && UNSPACED.test(last))) folded = '';
		}
		if (folded !== '') this.#last = folded;
		return folded;
	}

	#beyondAscii(code: number): string {
		let folded = this.#cache.get(code);
		if (folded === undefined) {
			folded = foldCharacter(String.fromCodePoint(code));
			if (this.#cache.size < MAX_CACHED) this.#cache.set(code, folded);
		}
		return this.#afterDigit ? separatorAfterDigit(String.fromCodePoint(code)) + folded : folded;
	}
}

export function foldText(text: string, unspacedAfter?: string): string {
	const folder = new Folder(unspacedAfter);
	return Array.from(text, (character) => folder.fold(character.codePointAt(0)!)).join('');
}
