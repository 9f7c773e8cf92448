// The errors for a response that arrived and cannot become text.
import { HTTP_FETCH } from '../hdbTerms.ts';
import { HttpFetchError } from '../httpFetchError.ts';
import { MAX_PDF_MEGABYTES, type PdfFault } from './pdf/types.ts';
import type { ScrubbedResponse } from './response.ts';

const PDF_FAULTS: Record<PdfFault, string> = {
	pdf_password: 'it needs a password',
	pdf_damaged: 'it is damaged, or is not a PDF',
	pdf_memory: `it needs more than ${MAX_PDF_MEGABYTES} MB of memory`,
};

export function notText({ host, status, type: { essence: contentType } }: ScrubbedResponse): HttpFetchError {
	const message = `${HTTP_FETCH} reads only text and PDF, and ${host} answered ${status} with ${contentType ?? 'binary data of no stated type'}`;
	return new HttpFetchError('unsupported_content_type', message, { host, status, contentType });
}

function pdfError({ host, status, type }: ScrubbedResponse, reason: string, why: string): HttpFetchError {
	const message = `${HTTP_FETCH} cannot read the PDF from ${host}: ${why}`;
	return new HttpFetchError('unsupported_content_type', message, { host, status, contentType: type.essence, reason });
}

export function faultyPdf(response: ScrubbedResponse, fault: PdfFault): HttpFetchError {
	return pdfError(response, fault, PDF_FAULTS[fault]);
}

export function pdfTooLarge(response: ScrubbedResponse): HttpFetchError {
	const { maxBytes, ceiling, fixed } = response.cut!;
	let advice = `repeat the call with maxBytes ${ceiling}`;
	if (maxBytes >= ceiling || Number(response.headers['content-length']) > ceiling)
		advice = `only the operator can raise maxBytes above ${ceiling}`;
	else if (fixed) advice = 'maxBytes cannot be raised for this URL, now that confidential data has been read';
	const why = `it is longer than maxBytes (${maxBytes}), and a part cannot be read; ${advice}`;
	return pdfError(response, 'pdf_too_large', why);
}
