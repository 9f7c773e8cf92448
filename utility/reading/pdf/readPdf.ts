import { getDocumentProxy } from 'unpdf';
import { valueAt } from '../../values.ts';
import { characterStart } from '../paging.ts';
import { pageText } from './readingOrder.ts';
import { linesOf } from './textLines.ts';
import { MAX_PDF_CHARS, MAX_PDF_PAGES, type PdfFacts, type PdfOutcome, type PdfText } from './types.ts';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

/** Only text is asked for, and pdf.js runs a file's scripts only in its viewer. */
function open(bytes: Uint8Array, facts: PdfFacts): Promise<Pdf> {
	/** Whatever pdf.js wants from outside the file, it asks of this. */
	class BinaryDataFactory {
		fetch({ kind }: { kind: string }): Promise<never> {
			facts.unreadableFont ||= kind === 'cMapUrl';
			return Promise.reject(new Error('nothing outside the file is read'));
		}
	}
	const options = { BinaryDataFactory, useWorkerFetch: false, isEvalSupported: false, useWasm: false, verbosity: 0 };
	return getDocumentProxy(new Uint8Array(bytes), options);
}

async function titleOf(pdf: Pdf): Promise<string | undefined> {
	const { info, metadata } = await pdf.getMetadata();
	return [valueAt(info, ['Title']), metadata?.get('dc:title')]
		.map((title: unknown) => (typeof title === 'string' ? title.replace(/[\s\p{Cc}]+/gu, ' ').trim() : ''))
		.find(Boolean);
}

async function textOfPage(pdf: Pdf, number: number): Promise<string> {
	const page = await pdf.getPage(number);
	const { items } = await page.getTextContent();
	page.cleanup();
	const runs = items.filter((item) => 'str' in item);
	return pageText(linesOf(runs, page.getViewport({ scale: 1 }).transform));
}

async function textOf(pdf: Pdf, facts: PdfFacts): Promise<PdfText> {
	facts.pages = pdf.numPages;
	let body = '';
	while (facts.pagesRead < Math.min(facts.pages, MAX_PDF_PAGES) && body.length <= MAX_PDF_CHARS) {
		const number = ++facts.pagesRead;
		const text = await textOfPage(pdf, number).catch(() => undefined);
		if (text === undefined) facts.damagedPages++;
		else if (text === '') facts.pagesWithoutText++;
		body += `${number > 1 ? '\n\n' : ''}## Page ${number}${text ? `\n\n${text}` : ''}`;
	}
	if (facts.damagedPages === facts.pagesRead) throw new Error('no page can be read');
	facts.cut = facts.pagesRead < facts.pages || body.length > MAX_PDF_CHARS;
	const hasText = facts.pagesWithoutText + facts.damagedPages < facts.pagesRead;
	return {
		body: hasText ? body.slice(0, characterStart(body, MAX_PDF_CHARS)) : '',
		title: await titleOf(pdf).catch(() => undefined),
		lossy: facts.cut || facts.damagedPages > 0 || facts.unreadableFont,
		facts,
	};
}

/** It can take any time and memory, so it runs only under `pdfProcess.ts`. */
export async function readPdf(bytes: Uint8Array): Promise<PdfOutcome> {
	const facts: PdfFacts = {
		pages: 0,
		cut: false,
		pagesRead: 0,
		pagesWithoutText: 0,
		damagedPages: 0,
		unreadableFont: false,
	};
	let pdf: Pdf | undefined;
	try {
		pdf = await open(bytes, facts);
		return await textOf(pdf, facts);
	} catch (error) {
		return { fault: error instanceof Error && error.name === 'PasswordException' ? 'pdf_password' : 'pdf_damaged' };
	} finally {
		await pdf?.destroy();
	}
}
