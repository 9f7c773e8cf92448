const MAYBE_SYNTAX = /[[\]`\\<*_~&]/;
/** Only where a character could be read as syntax, so that `snake_case`, `a < b` and `C:\Users` stay as they are. */
const SYNTAX = new RegExp(
	[
		/[[\]`]/,
		/\\(?![\p{L}\p{N} ])/u,
		/<(?! )/,
		/(?<! )\*|\*(?! )/,
		/(?<![\p{L}\p{N}_-])_+/u,
		/~(?![^~])|(?<![^~])~/,
		/&(?=#?\w{1,32};)/,
	]
		.map((pattern) => pattern.source)
		.join('|'),
	'gu'
);
const BLOCK_MARKER = /^(?:[>|]|#{1,6}(?= |$)|\+(?= |$)|-(?=[ |:-]|$)|:(?=-)|=+$)/;
const LIST_NUMBER = /^(\d{1,9})([.)](?: |$))/;

export function escapeText(text: string): string {
	if (!MAYBE_SYNTAX.test(text)) return text;
	return text.replace(SYNTAX, (found) => `\\${found[0]}`.repeat(found.length));
}

export function escapeLineStart(text: string): string {
	// Every marker but the pipe sorts before the letters.
	if (text.charAt(0) >= 'A' && !text.startsWith('|')) return text;
	return BLOCK_MARKER.test(text) ? `\\${text}` : text.replace(LIST_NUMBER, '$1\\$2');
}

export function codeSpan(code: string): string {
	const fence = fenceFor(code, 1);
	const padding = code.startsWith('`') || code.endsWith('`') ? ' ' : '';
	return fence + padding + code + padding + fence;
}

export function fenceFor(code: string, shortest: number): string {
	let length = shortest;
	for (let start = code.indexOf('`'); start !== -1;) {
		let end = start + 1;
		while (code[end] === '`') end++;
		length = Math.max(length, end - start + 1);
		start = code.indexOf('`', end);
	}
	return '`'.repeat(length);
}

/** Percent-encodes rather than escapes, so that a reader can fetch the URL as it stands. */
export function destination(url: string): string {
	if (!/[ ()<>\\`|]/.test(url)) return url;
	const balanced = !/[()]/.test(url.replace(/\([^()]*\)/g, ''));
	return url.replace(
		balanced ? /[ <>\\`|]/g : /[ ()<>\\`|]/g,
		(character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`
	);
}
