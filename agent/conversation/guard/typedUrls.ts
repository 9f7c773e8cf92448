import { parseUrl, wireKey } from '../../../utility/gate/policy/url.ts';

/** A scheme, or `www.` at the start of a name that has two more labels. `users.id` is no invitation to a host. */
const START = /https?:\/\/|(?<![\p{L}\p{N}@./\\-]|[\p{L}\p{N}]_)www\.(?=[\p{L}\p{N}-]{1,63}\.[\p{L}\p{N}])/giu;
/** A curly apostrophe inside a word of the path, as against one that closes a quotation. */
const APOSTROPHE = /\u2019[\p{L}\p{N}_/%-]/uy;
/** What no URL holds as people type it, and a second URL that follows a comma with no space. */
const END = /[\s<>"`\u00ab\u00bb\u2014-\u2026\u3000-\u303f\uff01-\uff0f\uff1a-\uff1f]|\u2013(?!\w)|[,;|]https?:\/\//iy;
/** Punctuation and markdown that belong to the sentence when a URL ends in them. */
const TRAILING = new Set(".,;:!?'*");
/** What shows exactly where a URL ends, so that its last character is its own. */
const FRAMES = new Set(['<>', '``']);
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };

/** Where the URL that starts at `start` ends: at the first bracket that it did not open, if not before. */
function endOf(text: string, start: number): number {
	const open: string[] = [];
	const host = text[start]!.toLowerCase() === 'h' ? text.indexOf('//', start) + 2 : start;
	let [end, inPath] = [start, false];
	for (; end < text.length; end++) {
		const character = text[end]!;
		inPath ||= end >= host && '/?'.includes(character);
		END.lastIndex = APOSTROPHE.lastIndex = end;
		if (inPath && APOSTROPHE.test(text)) continue;
		if (character === "'" && text[start - 1] === "'" && !/\w/.test(text[end + 1] ?? '')) break;
		if (END.test(text) || (')]}'.includes(character) && open.pop() !== character)) break;
		if (character in CLOSERS) open.push(CLOSERS[character]!);
	}
	return end;
}

/** The `wireKey` of each URL in a prompt. One without a scheme counts by https and by http. */
export function typedUrls(text: string): string[] {
	const keys: string[] = [];
	START.lastIndex = 0;
	for (let found = START.exec(text); found; found = START.exec(text)) {
		let end = (START.lastIndex = endOf(text, found.index));
		const before = text[found.index - 1];
		const framed = FRAMES.has(`${before}${text[end]}`) || (text.endsWith('](', found.index) && text[end] === ')');
		const emphasis = before === '_' || before === '~' ? before : undefined;
		while (!framed && (TRAILING.has(text[end - 1]!) || text[end - 1] === emphasis)) end--;
		for (const scheme of found[0].endsWith('/') ? [''] : ['https://', 'http://']) {
			const url = parseUrl(scheme + text.slice(found.index, end));
			if (url) keys.push(wireKey(url));
		}
	}
	return keys;
}
