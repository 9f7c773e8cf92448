// pdf.js reports a page's text whatever layer it is on. Only its list of drawing operations names the layers, so the
// text is looked up among the glyphs of that list, which come in the same order.
import type { getDocumentProxy } from 'unpdf';
import { OPS } from 'unpdf/pdfjs';
import type { TextItem } from './runs.ts';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type Page = Awaited<ReturnType<Pdf['getPage']>>;
export type Layers = Awaited<ReturnType<Pdf['getOptionalContentConfig']>>;

export interface Drawing {
	/** Every glyph of the page, as `comparable` writes it. */
	glyphs: string;
	/** For each character of `glyphs`, whether its layer is off. */
	hidden: boolean[];
	hiddenAnnotations: Set<string>;
}

// Node 20 lacks this, and pdf.js then ends the list at the first font, in silence. Only the document process is changed.
(ArrayBuffer.prototype as { transferToFixedLength?: unknown }).transferToFixedLength ??= function (
	this: ArrayBuffer,
	length = this.byteLength
) {
	const copy = new Uint8Array(length);
	copy.set(new Uint8Array(this).subarray(0, length));
	return copy.buffer;
};

/** Without what pdf.js adds, drops or rewrites on the way from glyphs to text. */
function comparable(text: string): string {
	return text.normalize('NFKD').replace(/[\s\p{Cc}\p{Cf}]/gu, '');
}

/** Undefined for a file that has none. */
export async function layersOf(pdf: Pdf): Promise<Layers | undefined> {
	const layers = await pdf.getOptionalContentConfig();
	return [...layers].length > 0 ? layers : undefined;
}

export async function drawingOf(page: Page, layers: Layers): Promise<Drawing> {
	const { fnArray, argsArray } = await page.getOperatorList();
	const drawing: Drawing = { glyphs: '', hidden: [], hiddenAnnotations: new Set() };
	/** For each open section of marked content, whether it or one around it is off. */
	const sections: boolean[] = [];
	for (const [index, operation] of fnArray.entries()) {
		const [first, second]: unknown[] = argsArray[index] ?? [];
		const off = sections.at(-1) ?? false;
		if (operation === OPS.beginMarkedContent || operation === OPS.beginMarkedContentProps)
			sections.push(off || (first === 'OC' && !layers.isVisible(second)));
		else if (operation === OPS.endMarkedContent) sections.pop();
		else if (operation === OPS.beginAnnotation && off) drawing.hiddenAnnotations.add(first as string);
		else if (operation === OPS.showText) {
			const glyphs = first as (number | { unicode: string })[];
			const text = comparable(glyphs.map((glyph) => (typeof glyph === 'number' ? '' : glyph.unicode)).join(''));
			drawing.glyphs += text;
			for (let count = text.length; count > 0; count--) drawing.hidden.push(off);
		}
	}
	return drawing;
}

const inAnyOrder = (text: string): string => text.split('').sort().join('');

/** Text that goes from right to left has been put in reading order, and glyphs outside the page have been skipped. */
function placeOf(text: string, glyphs: string, from: number): number {
	if (inAnyOrder(glyphs.slice(from, from + text.length)) === inAnyOrder(text)) return from;
	const place = glyphs.indexOf(text, from);
	return place >= 0 ? place : glyphs.indexOf(text.split('').reverse().join(''), from);
}

/** An item is never on two layers. One that is not found among the glyphs stays, and makes the outcome `unsure`. */
export function visibleItems(items: TextItem[], { glyphs, hidden }: Drawing): { items: TextItem[]; unsure: boolean } {
	let next = 0;
	let unsure = false;
	const visible = items.filter(({ str }) => {
		const text = comparable(str);
		if (text === '') return true;
		const place = placeOf(text, glyphs, next);
		if (place < 0) return (unsure = true);
		next = place + text.length;
		return !hidden[place];
	});
	return { items: visible, unsure };
}
