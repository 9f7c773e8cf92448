import { ELEMENTS, END, type Element, type Part } from '../elements.ts';
import { TextBuilder } from '../textBuilder.ts';
import { walk } from '../walk.ts';
import { collapse } from '../whitespace.ts';
import { dropComments, dropDuplicates, dropBoilerplate, isThread } from './boilerplate.ts';
import { outlineOf, type Box } from './outline.ts';
import { dropRelatedLinks, dropOuterLinks, dropOutsideRoot, titleOf } from './contentRoot.ts';

export interface MainContent {
	kept: readonly Part[];
	/** The text of the rest. */
	omitted: string;
}

/** Less than both of these is too little to be the page's content. */
const LITTLE = { characters: 300, share: 0.05 };

/** Leaves out only what there is evidence against, since a lost table costs a reader more than a leftover menu. */
export function mainContent(parts: readonly Part[], pageTitle = ''): MainContent {
	const dropped = boxesToDrop(parts, pageTitle);
	const kept: Part[] = [];
	const omitted = new TextBuilder();
	let at = 0;
	for (const { from, to, element } of dropped) {
		while (at < from) kept.push(parts[at++]!);
		// The words on its two sides stay apart.
		if (element.block) kept.push(ELEMENTS.get('dd')!, END);
		else kept.push(' ');
		at = to + 1;
		addText(omitted, parts.slice(from, at));
	}
	while (at < parts.length) kept.push(parts[at++]!);
	return { kept, omitted: omitted.take().trimEnd() };
}

/** In the page's order, and none inside another. */
export function boxesToDrop(parts: readonly Part[], pageTitle: string): Box[] {
	const outline = outlineOf(parts);
	if (!outline) return [];
	const whole = outline.page.text;

	dropBoilerplate(outline);
	const thread = isThread(outline);
	dropComments(outline, thread);
	dropDuplicates(outline, parts);
	const title = titleOf(outline, pageTitle);
	dropRelatedLinks(outline, title);
	const root = dropOutsideRoot(outline, title, thread);
	dropOuterLinks(outline, root, title);

	const left = outline.page.text;
	if (left < LITTLE.characters && left < LITTLE.share * whole) return [];
	return outline.dropped.filter((box) => !box.parent!.dropped).sort((a, b) => a.from - b.from);
}

/** A line a block. */
function addText(text: TextBuilder, parts: readonly Part[]): void {
	let gap = '';
	let started = false;
	const edge = ({ block, kind }: Element): void => {
		if (block || kind === 'break') gap = '\n';
	};
	walk(parts, {
		start: edge,
		end: edge,
		text(piece) {
			const words = piece.trim();
			if (!piece.startsWith(words.charAt(0)) || (words === '' && piece !== '')) gap ||= ' ';
			if (words === '') return;
			text.add((started ? gap : '') + collapse(words));
			started = true;
			gap = piece.endsWith(words.slice(-1)) ? '' : ' ';
		},
	});
	if (started) text.add('\n');
}
