import { Hint, wordOf } from './hints.ts';
import type { Box, Outline } from './outline.ts';

/** Less prose than this is not a page's content, whatever its share. */
const SUBSTANTIAL = 400;
/** The share of the page's prose above which a hint is not believed. */
const MAX_SHARE = { landmark: 0.9, boilerplate: 0.4, aside: 0.4, header: 0.4, byline: 0.3, holdingContent: 0.06 };
const CONTROL_LENGTH = 150;
/** A name and a date stay. A biography goes. */
const BYLINE_LENGTH = { article: 45, thread: 150 };
/** Of a longer list of options, only those that are selected stay. */
const OPTIONS_LENGTH = 200;
const PARAGRAPH_LENGTH = 100;
const NOTE_LABEL = /^\W{0,4}(?:warning|caution|danger|important|attention|note|tip)\b/i;
const AD_LABEL = /^\W{0,3}(?:advert(?:isement)?s?|share this(?: \w{1,12}){0,2})\W{0,3}$/i;
const PRICE_OR_QUESTION = /\p{Sc} ?\d|\d ?\p{Sc}|^.{20,200}\?$/u;

/** Drops what the page's own markup calls a menu, a banner and the like, unless it turns out to hold the content. */
export function dropBoilerplate(outline: Outline): void {
	const main = outline.boxes.find((box) => box.is(Hint.main));
	const wraps = (box: Box): boolean =>
		(box.holds(Hint.title | Hint.main | Hint.articleBody) && outline.share(box) > MAX_SHARE.holdingContent) ||
		(!box.is(Hint.landmark) && main?.contains(box) === true && box.text > Math.max(SUBSTANTIAL, 0.5 * main.text));
	const suspect = (box: Box, hint: number): boolean =>
		box.is(hint) && !wraps(box) && !box.holds(Hint.code) && !box.isInText && !isChoice(box) && !statesFact(box);

	if (outline.page.holds(Hint.selected)) dropUnselected(outline);
	const entries = outline.boxes.filter((box) => box.element.name === 'footer' && box.within & Hint.article).length;
	outline.drop((box) => {
		if (!box.is(Hint.landmark) || wraps(box) || isMost(outline, box.prose, MAX_SHARE.landmark)) return false;
		// A quotation's footer says who is quoted, and that of each entry in a list who wrote it.
		const entry =
			entries > 3 && box.element.name === 'footer' && box.within & Hint.article && box.text < CONTROL_LENGTH;
		return box.parent!.element.kind !== 'quote' && !entry && !isFootnotes(box);
	});
	for (const kind of ['boilerplate', 'aside'] as const) {
		// Boxes that share a word are weighed together, since a listing may call each of its entries a `promo`.
		const groupOf = (box: Box): number => (suspect(box, Hint[kind]) ? wordOf(box.hints) : 0);
		const prose = outline.proseBy(groupOf);
		const isContent = kind === 'aside' ? contentAmongAsides(outline) : undefined;
		outline.drop(
			(box) => groupOf(box) !== 0 && !isContent?.(box) && !isMost(outline, prose[groupOf(box)]!, MAX_SHARE[kind])
		);
	}
	// A listing may be mostly its entries' details. Comments only carry their authors' names as classes.
	const isDetail = (box: Box): boolean => suspect(box, Hint.byline) && !(box.within & Hint.comments);
	const details = outline.proseBy((box) => Number(isDetail(box)))[1] ?? 0;
	const bylineLength = (box: Box): number => BYLINE_LENGTH[box.within & Hint.thread ? 'thread' : 'article'];
	outline.drop(
		(box) =>
			(suspect(box, Hint.control) && box.text < CONTROL_LENGTH && !box.holds(Hint.heading)) ||
			(suspect(box, Hint.byline) &&
				box.text > bylineLength(box) &&
				!isMost(outline, isDetail(box) ? details : box.prose, MAX_SHARE.byline)) ||
			(box.text === box.firstWords.length && box.element.kind === 'block' && AD_LABEL.test(box.firstWords)) ||
			(isSiteHeader(box) && !isMost(outline, box.prose, MAX_SHARE.header))
	);
}

function isMost({ page }: Outline, prose: number, share: number): boolean {
	return prose > SUBSTANTIAL && prose > share * page.prose;
}

/** Tells the notes and the posts from the sidebars and the forms whose markup they share. */
function contentAmongAsides(outline: Outline): (box: Box) => boolean {
	const paragraphs = new Map<Box | undefined, { first: number; last: number }>();
	for (const { own, parent, from, element } of outline.boxes) {
		if (own > PARAGRAPH_LENGTH && element.name === 'p')
			paragraphs.set(parent, { first: paragraphs.get(parent)?.first ?? from, last: from });
	}
	const inForms = outline.proseBy((box) => Number(box.is(Hint.form)))[1] ?? 0;
	return (box) => {
		if (box.holds(Hint.table)) return true;
		if (box.is(Hint.sidebar)) return false;
		if (box.is(Hint.form)) {
			return box.isProse && (!box.holds(Hint.field) || box.holds(Hint.selected) || inForms > 0.25 * outline.page.prose);
		}
		if (box.is(Hint.essential)) return true;
		if (box.element.name !== 'aside') return false;
		if (box.is(Hint.note) || isFootnotes(box) || NOTE_LABEL.test(box.firstWords)) return true;
		const around = paragraphs.get(box.parent);
		return around !== undefined && around.first < box.from && around.last > box.to && box.isProse;
	};
}

/** A site's footer may hold footnotes too, among its links and small print. */
function isFootnotes(box: Box): boolean {
	if (box.element.name !== 'footer' && box.element.name !== 'aside') return false;
	const own = box.within & (Hint.article | Hint.main) || box.text < SUBSTANTIAL;
	return box.is(Hint.essential) || (box.holds(Hint.essential) && box.isProse && Boolean(own));
}

function dropUnselected(outline: Outline): void {
	let choice: Box | undefined;
	outline.drop((box) => {
		if (!choice?.contains(box)) choice = isChoice(box) ? box : undefined;
		return choice !== undefined && choice.text > OPTIONS_LENGTH && !box.holds(Hint.selected);
	});
}

function isChoice(box: Box): boolean {
	return box.is(Hint.field) && box.holds(Hint.selected);
}

/** A button, or a text for screen readers, can be all that gives a price or the question above an answer. */
function statesFact(box: Box): boolean {
	return !box.element.block && box.text < CONTROL_LENGTH && PRICE_OR_QUESTION.test(box.firstWords);
}

/** An entry's header may be one linked heading. A site's has several links. */
function isSiteHeader(box: Box): boolean {
	return box.is(Hint.header) && !box.holds(Hint.title) && box.linked > 0.3 * box.text && !box.parent!.is(Hint.article);
}
