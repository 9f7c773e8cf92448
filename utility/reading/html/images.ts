import type { Element } from './elements.ts';
import { MAX_URL_LENGTH } from './limits.ts';
import type { Opened, OpenElements } from './openElements.ts';
import type { Attributes } from './tokenize.ts';
import { tidy } from './whitespace.ts';

/** A script would copy a `data-` attribute over `src`, which until then holds a placeholder. So they come first. */
export const IMAGE_SOURCES = (
	'data-src data-lazy-src data-original data-original-src data-lazy data-lazyload data-echo data-srcset ' +
	'data-lazy-srcset src srcset data-url'
).split(' ');
const CANDIDATE = /[\s,]*([^\s,](?:\S*[^\s,])?)(?:,|\s+([\d.]*)[^,]*|$)/gy;
const NO_ADDRESS = /^\s*(?:$|data:|about:|#|true$|false$)/i;

/** Finds each image's real address, and writes an image once when a `<noscript>` repeats it. */
export class Images {
	#offered?: { picture: Opened; url?: string };
	#last?: Element;

	/** Records a `<source>`. */
	offer(attributes: Attributes, picture: Opened): void {
		if (this.#offered?.picture !== picture) this.#offered = { picture, url: addressOf(attributes) };
	}

	read(attributes: Attributes, open: OpenElements): Element | undefined {
		const url = addressOf(attributes) ?? (this.#offered?.picture === open.current ? this.#offered.url : undefined);
		const label = tidy(attributes.get('alt') ?? '');
		if (open.has('noscript') && url !== undefined && this.#last?.url === url) return undefined;
		return (this.#last = { name: 'img', kind: 'image', block: false, url, label });
	}
}

export function addressOf(attributes: Attributes): string | undefined {
	for (const name of IMAGE_SOURCES) {
		const value = attributes.get(name);
		const url = value && name.endsWith('srcset') ? largestOf(value) : value;
		if (url && !NO_ADDRESS.test(url)) return url;
	}
	return undefined;
}

/** https://html.spec.whatwg.org/#parsing-a-srcset-attribute */
function largestOf(candidates: string): string | undefined {
	let largest: { url?: string; size: number } = { size: 0 };
	for (const [, url, written] of candidates.slice(0, MAX_URL_LENGTH).matchAll(CANDIDATE)) {
		const size = Number(written) || 1;
		if (size > largest.size) largest = { url, size };
	}
	return largest.url;
}
