import { Hint } from './hints.ts';
import type { Box, Outline } from './outline.ts';

const ARTICLE_LENGTH = 2000;

/** Whether the page is a discussion, in which replies are the content. */
export function isThread(outline: Outline): boolean {
	// The comments under an article come in threads too.
	const posts = outline.proseBy((box) => Number(box.is(Hint.thread) && !(box.within & Hint.comments)))[1] ?? 0;
	return posts > 0.5 * outline.page.prose || hasReply(outline);
}

/** A reply is marked up like the post that it answers. A blog's further posts have headings or are links. */
function hasReply(outline: Outline): boolean {
	const posts = outline.boxes.filter((box) => box.is(Hint.post) && box.linked < 0.5 * box.text);
	const first = posts.find((box) => !(box.within & Hint.comments));
	const answers = (box: Box): boolean => box.from > first!.to && box.depth === first!.depth && !box.holds(Hint.heading);
	return first !== undefined && outline.share(first) > 0.05 && posts.some(answers);
}

/** Drops the comments under an article, and keeps those that make up the page. */
export function dropComments(outline: Outline): void {
	const isComment = (box: Box): boolean => box.is(Hint.comments) && !box.holds(Hint.title | Hint.main);
	const comments = outline.proseBy((box) => Number(isComment(box)))[1] ?? 0;
	const rest = outline.page.prose - comments;
	if (comments < rest || rest > ARTICLE_LENGTH) outline.drop((box) => isComment(box) && !box.isInText);
}
