// What PDFs and Office files have in common.
import type { Link } from './types.ts';

export const MAX_DOCUMENT_CHARS = 5_000_000;
export const MAX_DOCUMENT_LINKS = 5000;

/** A link as markdown, or its text alone where that is its address. */
export function linkTo(text: string, href: string): string {
	if (href === text || href === `${text}/` || href === `mailto:${text}`) return text;
	const target = href.replace(/[()]/g, (bracket) => (bracket === '(' ? '%28' : '%29'));
	return `[${text.replace(/[[\]\\]/g, '\\$&')}](${target})`;
}

/** One for each address, with the first text that names it. */
export function distinctLinks(links: readonly Link[]): Link[] {
	const byAddress = new Map<string, Link>();
	for (const link of links) if (!byAddress.get(link.href)?.text) byAddress.set(link.href, link);
	return [...byAddress.values()];
}
