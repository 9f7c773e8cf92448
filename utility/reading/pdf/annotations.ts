// What a page shows apart from its own text: filled-in fields, typed notes, struck text and links.
import { MAX_URL_LENGTH } from '../html/limits.ts';
import { destination } from '../html/markdownSyntax.ts';
import type { Link } from '../types.ts';
import { heightOf, overlapAcross, type Box, type Piece } from './geometry.ts';
import { boxOf, type Run, type View } from './runs.ts';

/** What is used of pdf.js's data on an annotation. */
export interface Annotation {
	id: string;
	subtype?: string;
	annotationFlags: number;
	rect: number[];
	/** Eight numbers for each line that it covers. */
	quadPoints?: Float32Array | null;
	url?: string;
	overlaidText?: string;
	contentsObj?: { str: string };
	fieldType?: string;
	fieldValue?: string | string[] | null;
	password?: boolean;
	checkBox?: boolean;
	radioButton?: boolean;
	exportValue?: string;
	buttonValue?: string;
	options?: { exportValue: string; displayValue: string }[];
}

/** The flags Hidden and NoView. */
const UNSEEN = 0b100010;
const FIELD_TEXT_HEIGHT = 10;
export const MAX_PAGE_ANNOTATIONS = 2000;

export function isShown({ annotationFlags }: Annotation): boolean {
	return (annotationFlags & UNSEEN) === 0;
}

function valueOf(annotation: Annotation): string {
	const { subtype, fieldType, fieldValue, checkBox, radioButton, exportValue, buttonValue, options } = annotation;
	if (subtype === 'FreeText') return annotation.contentsObj?.str ?? '';
	if (checkBox || radioButton)
		return fieldValue && fieldValue !== 'Off' && fieldValue === (checkBox ? exportValue : buttonValue) ? '[x]' : '[ ]';
	if (annotation.password || (fieldType !== 'Tx' && fieldType !== 'Ch')) return '';
	const shown = (value: string): string => options?.find((it) => it.exportValue === value)?.displayValue ?? value;
	return [fieldValue ?? []].flat().map(shown).join(', ');
}

function distance(field: Box, run: Box): number {
	const across = Math.max(0, field.left - run.right, run.left - field.right);
	const down = Math.max(0, field.top - run.bottom, run.bottom - field.bottom);
	return across + (down > 0 ? 100 + 4 * down : Math.abs((field.top + field.bottom) / 2 - run.bottom));
}

/** Each value as a run on the line of the nearest text, as if it had been drawn right after that. */
export function valueRuns(annotations: readonly Annotation[], runs: readonly Run[], view: View): Run[] {
	return annotations.flatMap((annotation) => {
		const text = valueOf(annotation)
			.replace(/[\s\p{Cc}]+/gu, ' ')
			.trim();
		if (!text) return [];
		const box = boxOf(annotation.rect, view);
		const label = runs.reduce<Run | undefined>(
			(best, run) => (best && distance(box, best) <= distance(box, run) ? best : run),
			undefined
		);
		const beside = label && label.bottom > box.top && label.bottom < box.bottom + 2;
		const height = beside ? heightOf(label) : FIELD_TEXT_HEIGHT;
		const bottom = beside ? label.bottom : box.top + Math.min(heightOf(box), 1.3 * height);
		const right = Math.min(box.right, box.left + (text.length * height) / 2);
		const order = (label?.order ?? 0) + 0.5;
		return [
			{ text: ` ${text} `, left: box.left, right, top: bottom - height, bottom, order, turned: false, spaced: true },
		];
	});
}

function areasOf({ rect, quadPoints }: Annotation, view: View): Box[] {
	const lines = Array.from({ length: Math.min(100, (quadPoints?.length ?? 0) >> 3) }, (_, line) =>
		[0, 1, 6, 7].map((corner) => quadPoints![line * 8 + corner]!)
	);
	return (lines.length > 0 ? lines : [rect]).map((corners) => boxOf(corners, view));
}

/** Which characters of a piece lie in an area. Only a piece's ends are known, so `overlaid` is believed where it fits. */
function spanIn(area: Box, { text, left, right }: Piece, overlaid = ''): [start: number, end: number] | undefined {
	const indexAt = (x: number): number => ((x - left) / (right - left)) * text.length;
	const [from, to] = [indexAt(area.left), indexAt(area.right)];
	const wanted = overlaid.trim();
	const [start] = [text.lastIndexOf(wanted, from), text.indexOf(wanted, from)]
		.filter((index) => wanted && index >= 0 && Math.abs(index - from) < Math.max(4, text.length / 4))
		.sort((a, b) => Math.abs(a - from) - Math.abs(b - from));
	const words = [...text.matchAll(/\S+/g)].filter(({ 0: word, index }) => {
		const middle = index + word.length / 2;
		return start === undefined
			? middle > from && middle < to
			: index + word.length > start && index < start + wanted.length;
	});
	const [first, last] = [words[0], words.at(-1)];
	if (!first || !last) return undefined;
	const punctuation = /[.,;:]$/.test(last[0]) && !/[.,;:]$/.test(wanted) && last[0].length > 1;
	return [first.index, last.index + last[0].length - Number(punctuation)];
}

interface Mark {
	start: number;
	end: number;
	href?: string;
}

/** The text alone, where that is the address. */
function linkTo(text: string, href: string): string {
	if (href === text || href === `${text}/` || href === `mailto:${text}`) return text;
	return `[${text.replace(/[[\]\\]/g, '\\$&')}](${destination(href)})`;
}

function withMarks(text: string, marks: Mark[]): string {
	let written = '';
	let done = 0;
	for (const { start, end, href } of marks.sort((a, b) => a.start - b.start)) {
		if (start < done) continue;
		const words = text.slice(start, end);
		written += text.slice(done, start);
		written += href ? linkTo(words, href) : `~~${words}~~`;
		done = end;
	}
	return written + text.slice(done);
}

/** Writes links and struck text into the pieces, as markdown, and lists the links. */
export function markUp(pieces: readonly Piece[], annotations: readonly Annotation[], view: View): Link[] {
	const marks = new Map<Piece, Mark[]>();
	const links: Link[] = [];
	for (const annotation of annotations) {
		// pdf.js gives `url` only for an absolute one of http, https, ftp, mailto or tel.
		const href =
			annotation.subtype === 'Link' && (annotation.url ?? '').length <= MAX_URL_LENGTH ? annotation.url : undefined;
		if (!href && annotation.subtype !== 'StrikeOut') continue;
		const texts: string[] = [];
		for (const area of areasOf(annotation, view)) {
			for (const piece of pieces) {
				const middle = piece.bottom - heightOf(piece) / 3;
				if (middle < area.top || middle > area.bottom || !overlapAcross(area, piece)) continue;
				const [start, end] = spanIn(area, piece, annotation.overlaidText) ?? [];
				if (start === undefined || end === undefined) continue;
				texts.push(piece.text.slice(start, end));
				marks.set(piece, [...(marks.get(piece) ?? []), { start, end, href }]);
			}
		}
		if (href) links.push({ text: texts.join(' '), href });
	}
	for (const [piece, spans] of marks) piece.text = withMarks(piece.text, spans);
	return links;
}

/** One for each address, with the first text that names it. */
export function distinctLinks(links: readonly Link[]): Link[] {
	const byAddress = new Map<string, Link>();
	for (const link of links) if (!byAddress.get(link.href)?.text) byAddress.set(link.href, link);
	return [...byAddress.values()];
}
