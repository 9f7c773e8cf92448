import { TABLE_KINDS } from '../elements.ts';
import { Hint } from './hints.ts';
import type { Box, Outline } from './outline.ts';

/** The share of the page's prose that a box needs, to stand for the page. The better its claim, the less. */
const ENOUGH = { articleBody: 0.3, article: 0.45, shortArticleBody: 0.5, main: 0.55, titled: 0.85, any: 0.98 };
const LONG_ARTICLE = 1500;
const PARAGRAPH_LENGTH = 100;
/** Above this share of linked text, links are what the page is for. */
const LISTING = 0.35;
const LINK_LIST = 0.7;
const RELATED_HEADING = new RegExp(
	'^(?:related(?! work)|more (?:from|stories|articles|posts|like)|you (?:may|might)|recommended (?:for|posts|articles)|' +
		'(?:recent|latest|popular|similar) (?:posts|news|articles|stories|products)|trending|most (?:read|popular)|' +
		'read (?:next|more|this)|share this|about the author|customers also|recently viewed|follow us|' +
		'table of contents|on this page)',
	'i'
);

/** The heading that names the page. */
export function titleOf({ boxes }: Outline, pageTitle: string): Box | undefined {
	const headings = boxes.filter((box) => box.element.kind === 'heading' && box.text > 0);
	const named = ({ firstWords }: Box): boolean => firstWords.length > 10 && pageTitle.includes(firstWords.slice(0, 30));
	const first = headings.filter((box) => box.element.name === 'h1');
	return first.find(named) ?? first[0] ?? headings.find(named);
}

/** Drops a section that its heading announces as a way to other pages, if it does have the links. */
export function dropRelatedLinks(outline: Outline, title: Box | undefined): void {
	const leadsAway = (box: Box): boolean =>
		box.linked > 0.1 * box.text &&
		!box.holds(Hint.code | Hint.table) &&
		outline.share(box) < 0.3 &&
		box.text < 0.3 * outline.page.text;
	const announces = (box: Box): boolean =>
		box.holds(Hint.heading) && !box.contains(title) && RELATED_HEADING.test(box.firstWords);
	const found = new Set<Box>();
	let heading: Box | undefined;
	for (const box of outline.boxes) {
		if (heading?.contains(box)) continue;
		if (heading && heading.parent === box.parent && box.linked > 0.5 * box.text && leadsAway(box)) {
			found.add(heading).add(box);
		}
		heading = box.element.kind === 'heading' && announces(box) ? box : undefined;
		if (!heading && announces(box) && leadsAway(box)) found.add(box);
	}
	outline.drop((box) => found.has(box));
}

/** Keeps the smallest box that can stand for the page, and the title. */
export function dropOutsideRoot(outline: Outline, title: Box | undefined, thread: boolean): Box {
	const trusted = (hint: number): number => (thread || hasSeveral(outline, hint) ? 0 : hint);
	const [article, articleBody] = [trusted(Hint.article), trusted(Hint.articleBody)];
	const enoughFor = (box: Box): number => {
		if (box.hints & Hint.main) return ENOUGH.main;
		if (box.hints & articleBody) return box.prose > LONG_ARTICLE ? ENOUGH.articleBody : ENOUGH.shortArticleBody;
		if (box.hints & article) return ENOUGH.article;
		return box.contains(title) ? ENOUGH.titled : ENOUGH.any;
	};
	let root = outline.page;
	for (const box of outline.boxes) {
		// A paragraph, a list or a table is part of the content, and never all of it.
		const container = box.element.kind === 'block' ? box.element.name !== 'p' : box.element.kind === 'wrapper';
		if ((container || box.element.name === 'td') && root.contains(box) && outline.share(box) >= enoughFor(box))
			root = box;
	}
	const apart = (box: Box, other: Box | undefined): boolean => !box.contains(other) && !other?.contains(box);
	const wanted = Hint.essential | (thread ? Hint.post | Hint.comments : 0);
	const stays = (box: Box): boolean =>
		((box.held | box.within) & wanted) !== 0 ||
		(box.holds(Hint.frame) && (box.within & (Hint.main | Hint.article)) !== 0);
	// A summary often stands between the title and the text. An article says itself where its text is.
	const isSummary = (box: Box): boolean =>
		title !== undefined &&
		!(root.within & (Hint.article | Hint.articleBody)) &&
		box.from > title.to &&
		box.to < root.from &&
		box.text > PARAGRAPH_LENGTH &&
		box.linked < 0.1 * box.text;
	const isInSummary = (box: Box): boolean =>
		apart(box.parent!, root) && apart(box.parent!, title) && !stays(box.parent!);
	outline.drop((box) => apart(box, root) && apart(box, title) && !stays(box) && !isSummary(box) && !isInSummary(box));

	const before = (box: Box): boolean => title !== undefined && box.to < title.from;
	const lead = outline.proseBy((box) => Number(before(box)))[1] ?? 0;
	if (lead < 0.1 * outline.page.prose)
		outline.drop((box) => before(box) && !box.holds(Hint.code | Hint.table) && !stays(box));
	return root;
}

/** When it has, the page is a list of them, and the longest is only one. */
function hasSeveral(outline: Outline, hint: number): boolean {
	const large = outline.boxes.filter((box) => box.hints & hint && outline.share(box) > 0.1);
	return large.some((box, index) => index > 0 && !large[index - 1]!.contains(box));
}

/** Drops lists of links before the first paragraph and after the last. Those in between belong to the text. */
export function dropOuterLinks(outline: Outline, root: Box, title: Box | undefined): void {
	const paragraphs = outline.boxes.filter((box) => box.own > PARAGRAPH_LENGTH);
	const [first, last] = [paragraphs[0], paragraphs.at(-1)];
	if (!first || !last || root.linked >= LISTING * root.text) return;
	const start = Math.min(first.from, title?.from ?? Infinity);
	// What the page calls its content keeps a list of links that has a heading, such as a manual's "See also".
	let underHeading = false;
	outline.drop((box) => {
		const { block, kind } = box.element;
		if (kind === 'heading') underHeading = box.from > root.from && root.hints !== 0;
		if (!block || kind === 'heading' || (box.to >= start && box.from <= last.to) || box.contains(title)) return false;
		if (outline.share(box) > 0.1 || (box.held | box.within) & Hint.essential) return false;
		if (underHeading || TABLE_KINDS.has(kind) || box.holds(Hint.code | Hint.table)) return false;
		return box.links > 1 && box.linked > LINK_LIST * box.text;
	});
}
