import { unescape } from 'node:querystring';
import type { Part } from './elements.ts';

/** No page's text holds one. */
const MARKER = '\0';
/** A section is given from the start of its line, unless that is further back than this. */
const MAX_LEAD = 500;

/**
 * The ids that a fragment may name, after https://html.spec.whatwg.org/#find-a-potential-indicated-element. Sites that
 * render markdown put a prefix before the author's ids, and make up for it by script.
 */
export function idsOf(fragment: string | undefined): ReadonlySet<string> | undefined {
	if (!fragment) return undefined;
	const written = fragment.split(':~:', 1)[0]!;
	return written ? new Set([written, unescape(written), `user-content-${unescape(written)}`]) : undefined;
}

/** Where the first text from the part at `index` on stands in `body`, which `write` made of `parts`. */
export function offsetOfPart(
	parts: readonly Part[],
	index: number,
	body: string,
	write: (parts: readonly Part[]) => string,
	lineStart: string
): number | undefined {
	const hasText = (part: Part): boolean => typeof part === 'string' && /\S/.test(part);
	const at = parts.findIndex((part, position) => position >= index && hasText(part));
	if (at === -1) return undefined;
	// Writing it again with a marker there spares each writer from counting.
	const marked = write(parts.with(at, (parts[at] as string).replace(/\S/, `${MARKER}$&`)));
	const offset = marked.indexOf(MARKER);
	if (offset === -1 || offset >= body.length) return undefined;
	const start = offset === 0 ? 0 : body.lastIndexOf(lineStart, offset - 1) + Number(lineStart === '\n');
	return offset - start > MAX_LEAD ? offset : Math.max(0, start);
}
