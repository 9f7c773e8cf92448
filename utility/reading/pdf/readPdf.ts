import { getDocumentProxy } from 'unpdf';
import { valueAt } from '../../values.ts';
import { characterStart } from '../paging.ts';
import type { Link } from '../types.ts';
import { distinctLinks, isShown, markUp, MAX_PAGE_ANNOTATIONS, valueRuns, type Annotation } from './annotations.ts';
import { characterTable } from './characterTables.ts';
import { drawingOf, layersOf, visibleItems, type Layers } from './layers.ts';
import { isRightToLeft, piecesOf } from './pieces.ts';
import { pageText, type Carried } from './readingOrder.ts';
import { MAX_DOCUMENT_CHARS } from '../process/limits.ts';
import { runsOf, viewOf } from './runs.ts';
import { MAX_PDF_PAGES, type PdfFacts, type PdfOutcome, type PdfText } from './types.ts';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

/** Only text is asked for, and pdf.js runs a file's scripts only in its viewer. */
function open(bytes: Uint8Array): Promise<Pdf> {
	/** Whatever pdf.js wants from outside the file, it asks of this. */
	class BinaryDataFactory {
		fetch({ kind, filename }: { kind: string; filename: string }): Promise<Uint8Array> {
			const table = kind === 'cMapUrl' && characterTable(filename);
			return table ? Promise.resolve(table) : Promise.reject(new Error('nothing else outside the file is read'));
		}
	}
	const options = { BinaryDataFactory, useWorkerFetch: false, isEvalSupported: false, useWasm: false, verbosity: 0 };
	return getDocumentProxy(new Uint8Array(bytes), { ...options, cMapPacked: true, maxImageSize: 0 });
}

async function titleOf(pdf: Pdf): Promise<string | undefined> {
	const { info, metadata } = await pdf.getMetadata();
	return [valueAt(info, ['Title']), metadata?.get('dc:title')]
		.map((title: unknown) => (typeof title === 'string' ? title.replace(/[\s\p{Cc}]+/gu, ' ').trim() : ''))
		.find(Boolean);
}

async function readPage(
	pdf: Pdf,
	number: number,
	layers: Layers | undefined,
	carried: Carried,
	facts: PdfFacts
): Promise<{ text: string; links: Link[] }> {
	const page = await pdf.getPage(number);
	const written = (await page.getTextContent()).items.filter((item) => 'str' in item);
	const drawing = layers && (await drawingOf(page, layers));
	const { items, unsure } = drawing ? visibleItems(written, drawing) : { items: written, unsure: false };
	facts.hiddenLayers ||= items.length < written.length;
	facts.unsureLayers ||= unsure;
	const all: Annotation[] | undefined = await page.getAnnotations().catch(() => undefined);
	const annotations = all?.filter((it) => isShown(it) && !drawing?.hiddenAnnotations.has(it.id)) ?? [];
	page.cleanup();
	if (!all || annotations.splice(MAX_PAGE_ANNOTATIONS).length > 0) facts.unreadAnnotations = true;
	const view = viewOf(items);
	const runs = runsOf(items, view);
	const rightToLeft = isRightToLeft(runs);
	const pieces = piecesOf([...runs, ...valueRuns(annotations, runs, view)], rightToLeft);
	const links = markUp(pieces, annotations, view);
	// In a mirror, its columns and cells go from left to right too.
	if (rightToLeft) for (const piece of pieces) [piece.left, piece.right] = [-piece.right, -piece.left];
	return { text: pageText(pieces, carried), links };
}

async function textOf(pdf: Pdf, facts: PdfFacts): Promise<PdfText> {
	facts.pages = pdf.numPages;
	let body = '';
	const found: Link[] = [];
	const carried: Carried = { columns: [] };
	const layers = await layersOf(pdf);
	while (facts.pagesRead < Math.min(facts.pages, MAX_PDF_PAGES) && body.length <= MAX_DOCUMENT_CHARS) {
		const number = ++facts.pagesRead;
		const { text, links = [] } = (await readPage(pdf, number, layers, carried, facts).catch(() => undefined)) ?? {};
		found.push(...links);
		if (text === undefined) facts.damagedPages++;
		else if (text === '') facts.pagesWithoutText++;
		body += `${number > 1 ? '\n\n' : ''}## Page ${number}${text ? `\n\n${text}` : ''}`;
	}
	if (facts.damagedPages === facts.pagesRead) throw new Error('no page can be read');
	facts.cut = facts.pagesRead < facts.pages || body.length > MAX_DOCUMENT_CHARS;
	const hasText = facts.pagesWithoutText + facts.damagedPages < facts.pagesRead;
	return {
		body: hasText ? body.slice(0, characterStart(body, MAX_DOCUMENT_CHARS)) : '',
		links: distinctLinks(found),
		title: await titleOf(pdf).catch(() => undefined),
		lossy: facts.cut || facts.damagedPages > 0 || facts.unreadAnnotations,
		facts,
	};
}

/** It can take any time and memory, so it runs only in the document process. */
export async function readPdf(bytes: Uint8Array): Promise<PdfOutcome> {
	const facts: PdfFacts = {
		pages: 0,
		cut: false,
		pagesRead: 0,
		pagesWithoutText: 0,
		damagedPages: 0,
		unreadAnnotations: false,
		hiddenLayers: false,
		unsureLayers: false,
	};
	let pdf: Pdf | undefined;
	try {
		pdf = await open(bytes);
		return await textOf(pdf, facts);
	} catch (error) {
		return { fault: error instanceof Error && error.name === 'PasswordException' ? 'pdf_password' : 'pdf_damaged' };
	} finally {
		await pdf?.destroy();
	}
}
