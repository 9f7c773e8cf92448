import type { Link } from '../types.ts';
import type { Part } from './elements.ts';
import { MAX_LABEL_LENGTH, MAX_LINKS, PIECE_LENGTH, type Budget } from './limits.ts';
import { isRaised, marksAround } from './superscripts.ts';
import type { UrlResolver } from './urlResolver.ts';
import { walk } from './walk.ts';
import { tidy } from './whitespace.ts';

/** One entry for each URL, in the page's order, with the first text that names it. */
export function listLinks(parts: readonly Part[], resolve: UrlResolver, budget: Budget): Link[] {
	const links = new Map<string, Link>();
	const open: { link?: Link; text: string }[] = [];

	const afterRaised: string[] = [];

	const add = (href: string): Link | undefined => {
		if (!links.has(href)) {
			if (links.size < MAX_LINKS) links.set(href, { text: '', href });
			else budget.lossy = true;
		}
		return links.get(href);
	};
	const text = (content: string): void => {
		const anchor = open.at(-1);
		if (anchor?.link) anchor.text += content;
	};

	walk(parts, {
		text,
		start(element, index) {
			if (element.kind === 'link') {
				const href = resolve(element);
				open.push({ link: href === undefined ? undefined : add(href), text: '' });
			} else if (element.kind === 'image') text(` ${element.label ?? ''} `);
			else if (element.kind === 'strike') text('~~');
			else if (isRaised(element)) {
				const [before, after] = marksAround(parts, index);
				text(before);
				afterRaised.push(after);
			} else if (element.block || element.kind === 'break') text(' ');
		},
		end(element) {
			const { kind, block, label = '' } = element;
			if (isRaised(element)) text(afterRaised.pop() ?? '');
			if (block || kind === 'strike') text(block ? ' ' : '~~');
			const anchor = kind === 'link' ? open.pop() : undefined;
			if (!anchor?.link || anchor.link.text) return;
			const words = anchor.text.length > PIECE_LENGTH ? anchor.text : tidy(anchor.text);
			if (words.length > MAX_LABEL_LENGTH) budget.lossy = true;
			else anchor.link.text = words || label;
		},
	});
	return [...links.values()];
}
