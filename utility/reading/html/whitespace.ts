export function collapse(text: string): string {
	// Most text has nothing to replace, which a test finds out faster.
	return /[^\S ]| {2}/.test(text) ? text.replace(/\s{2,}|[^\S ]/g, ' ') : text;
}

export function tidy(text: string): string {
	return collapse(text).trim();
}
