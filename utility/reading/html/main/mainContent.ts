import type { OmittedKind } from '../../types.ts';
import { ELEMENTS, END, type Element, type Part } from '../elements.ts';
import type { Page } from '../readPage.ts';
import { TextBuilder } from '../textBuilder.ts';
import { walk } from '../walk.ts';
import { collapse } from '../whitespace.ts';
import { dropBoilerplate } from './boilerplate.ts';
import { dropDuplicates } from './duplicates.ts';
import { dropComments, isThread } from './threads.ts';
import { Hint } from './hints.ts';
import { outlineOf, type Box } from './outline.ts';
import { dropRelatedLinks, dropOuterLinks, dropOutsideRoot, titleOf } from './contentRoot.ts';

export interface MainContent {
	parts: readonly Part[];
	/** The page's `target`, among these parts. */
	target?: number | 'omitted';
	/** The text of the rest. */
	omitted: string;
	omittedKinds: OmittedKind[];
}

const KINDS: readonly [OmittedKind, number][] = [
	['contact details', Hint.contact],
	['comments', Hint.comments],
	['forms', Hint.field],
	['frames', Hint.frame],
	['sidebars', Hint.sidebar],
	['navigation', Hint.landmark],
];
/** An e-mail address, or a telephone number after a plus or a word that says so. */
const CONTACT = /\w@[\w-]{1,63}\.[a-z]{2}|(?:\+|\b(?:tel|(?:tele)?phone|call|fax)\b\D{0,12})\(?\d[\d ()./-]{5,20}\d/i;

/** Less than both of these is too little to be the page's content. */
const LITTLE = { characters: 300, share: 0.05 };

/** Leaves out only what there is evidence against, since a lost table costs a reader more than a leftover menu. */
export function mainContent({ parts, title = '', target }: Page): MainContent {
	const dropped = boxesToDrop(parts, title);
	const kept: Part[] = [];
	const omitted = new TextBuilder();
	let at = 0;
	let hints = 0;
	let keptTarget: MainContent['target'] = target === undefined ? undefined : 'omitted';
	const keepUpTo = (end: number): void => {
		if (target !== undefined && target >= at && target < end) keptTarget = kept.length + target - at;
		while (at < Math.min(end, parts.length)) kept.push(parts[at++]!);
	};
	for (const { from, to, element, held } of dropped) {
		keepUpTo(from);
		hints |= held;
		// The words on its two sides stay apart.
		if (element.block) kept.push(ELEMENTS.get('dd')!, END);
		else kept.push(' ');
		at = to + 1;
		addText(omitted, parts.slice(from, at));
	}
	keepUpTo(parts.length + 1);
	const text = omitted.take().trimEnd();
	if (!(hints & Hint.contact) && CONTACT.test(text)) hints |= Hint.contact;
	const omittedKinds = KINDS.filter(([, hint]) => hints & hint).map(([kind]) => kind);
	return { parts: kept, target: keptTarget, omitted: text, omittedKinds };
}

/** In the page's order, and none inside another. */
function boxesToDrop(parts: readonly Part[], pageTitle: string): Box[] {
	const outline = outlineOf(parts);
	if (!outline) return [];
	const whole = outline.page.text;

	dropBoilerplate(outline);
	const thread = isThread(outline);
	if (!thread) dropComments(outline);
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
