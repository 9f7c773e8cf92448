export function collapse(text: string): string {
	// Most text has nothing to replace, which a test finds out faster.
	return /[^\S ]| {2}/.test(text) ? text.replace(/\s{2,}|[^\S ]/g, ' ') : text;
}

const isPrintable = (code: number): boolean => code > 32 && code < 127;

/** Most runs of text have nothing to trim, which their ends show faster. */
export function trim(text: string): string {
	return isPrintable(text.charCodeAt(0)) && isPrintable(text.charCodeAt(text.length - 1)) ? text : text.trim();
}

export function tidy(text: string): string {
	return collapse(trim(text));
}
