import type { Part } from '../elements.ts';
import { Hint, wordOf } from './hints.ts';
import type { Box, Outline } from './outline.ts';

/** Less prose than this is not a page's content, whatever its share. */
const SUBSTANTIAL = 400;
/** The share of the page's prose above which a hint is not believed. */
const MAX_SHARE = { landmark: 0.9, boilerplate: 0.4, aside: 0.4, header: 0.4, byline: 0.3, holdingContent: 0.06 };
const SENTENCE_LENGTH = 50;
const CONTROL_LENGTH = 150;
/** A name and a date stay. A biography goes. */
const BYLINE_LENGTH = 45;
const ARTICLE_LENGTH = 2000;
const DUPLICATE_LENGTH = 100;

const is = (box: Box, hints: number): boolean => (box.hints & hints) !== 0;
export const holds = (box: Box, hints: number): boolean => (box.holds & hints) !== 0;

/** Drops what the page's own markup calls a menu, a banner and the like, unless it turns out to hold the content. */
export function dropBoilerplate(outline: Outline): void {
	const isMost = (prose: number, share: number): boolean => prose > SUBSTANTIAL && prose > share * outline.page.prose;
	const wraps = (box: Box): boolean =>
		holds(box, Hint.title | Hint.main | Hint.articleBody) && outline.share(box) > MAX_SHARE.holdingContent;
	const suspect = (box: Box, hint: number): boolean =>
		is(box, hint) && !wraps(box) && !holds(box, Hint.code) && !isInText(box);

	outline.drop(
		(box) => is(box, Hint.landmark) && !wraps(box) && !isMost(box.prose, MAX_SHARE.landmark) && !isCredit(box)
	);
	for (const kind of ['boilerplate', 'aside'] as const) {
		// Boxes that share a word are weighed together, since a listing may call each of its entries a `promo`.
		const groupOf = (box: Box): number => (suspect(box, Hint[kind]) ? wordOf(box.hints) : 0);
		const prose = outline.proseBy(groupOf);
		outline.drop((box) => {
			if (groupOf(box) === 0 || (kind === 'aside' && holds(box, Hint.table))) return false;
			return !isMost(prose[groupOf(box)]!, MAX_SHARE[kind]);
		});
	}
	outline.drop(
		(box) =>
			(suspect(box, Hint.control) && box.text < CONTROL_LENGTH && !holds(box, Hint.heading)) ||
			(suspect(box, Hint.byline) && box.text > BYLINE_LENGTH && !isMost(box.prose, MAX_SHARE.byline)) ||
			(is(box, Hint.header) && !holds(box, Hint.title) && isSiteHeader(box) && !isMost(box.prose, MAX_SHARE.header))
	);
}

/** Without it a sentence, a heading or a row would have a gap. */
function isInText({ element, parent }: Box): boolean {
	const { kind } = parent!.element;
	return !element.block && (parent!.own > SENTENCE_LENGTH || kind === 'heading' || kind === 'cell');
}

/** A quotation's footer says who is quoted. */
function isCredit({ parent }: Box): boolean {
	return parent!.element.kind === 'quote';
}

/** An entry's header may be one linked heading. A site's has several links. */
function isSiteHeader(box: Box): boolean {
	return box.linked > 0.3 * box.text && !is(box.parent!, Hint.article);
}

/** Whether the page is a discussion, in which replies are the content. */
export function isThread(outline: Outline): boolean {
	const posts = outline.proseBy((box) => Number(is(box, Hint.thread)))[1] ?? 0;
	return posts > 0.5 * outline.page.prose;
}

/** Drops the comments under an article, and keeps those that make up the page. */
export function dropComments(outline: Outline, thread: boolean): void {
	const isComment = (box: Box): boolean => is(box, Hint.comments) && !holds(box, Hint.title | Hint.main);
	const comments = outline.proseBy((box) => Number(isComment(box)))[1] ?? 0;
	const rest = outline.page.prose - comments;
	const besideContent = thread ? comments < 0.15 * rest : comments < rest || rest > ARTICLE_LENGTH;
	if (besideContent) outline.drop((box) => isComment(box) && !isInText(box));
}

/** Drops a second copy of a block, as made for another screen size. A manual repeats itself on purpose. */
export function dropDuplicates(outline: Outline, parts: readonly Part[]): void {
	if (holds(outline.page, Hint.code)) return;
	const firsts = new Map<string, Box>();
	const textOf = ({ from, to }: Box): string =>
		parts
			.slice(from, to)
			.map((part) => (typeof part === 'string' ? part.trim() : ''))
			.join('');
	// Boxes that only look alike could otherwise be compared again at each level.
	let allowance = 4 * parts.length;
	outline.drop((box) => {
		const { element, text, parent } = box;
		if (text < DUPLICATE_LENGTH || element.kind !== 'block' || element.name === 'p' || text === parent!.text)
			return false;
		const key = `${text} ${box.firstWords.slice(0, 40)}`;
		const first = firsts.get(key);
		if (!first) firsts.set(key, box);
		if (!first || (allowance -= box.to - box.from + first.to - first.from + text / 100) < 0) return false;
		return textOf(first) === textOf(box);
	});
}
