// The errors for a response that arrived and cannot become text.
import { HTTP_FETCH } from '../hdbTerms.ts';
import { HttpFetchError } from '../httpFetchError.ts';
import type { ContentKind } from './contentKind.ts';
import { MAX_OFFICE_MEGABYTES, type OfficeFault } from './office/types.ts';
import type { PdfFault } from './pdf/types.ts';
import { MAX_PROCESS_MEGABYTES } from './process/limits.ts';
import type { ScrubbedResponse } from './response.ts';

export const NEEDS_MEMORY = `it needs more than ${MAX_PROCESS_MEGABYTES} MB of memory`;

const FILES: Partial<Record<ContentKind, string>> = { pdf: 'PDF', office: 'Office file', gzip: 'gzipped file' };
const FAULTS: Record<PdfFault | OfficeFault | 'gzip_damaged', string> = {
	pdf_password: 'it needs a password',
	pdf_damaged: 'it is damaged, or is not a PDF',
	office_expands: `it expands to more than ${MAX_OFFICE_MEGABYTES} MB`,
	office_password: 'it needs a password, or is in a format from before 2007',
	office_damaged: 'it is damaged, or is not a Word, Excel, PowerPoint or OpenDocument file',
	gzip_damaged: 'it is damaged, or holds another gzipped file',
};

export function notText({ host, status, type: { essence: contentType } }: ScrubbedResponse): HttpFetchError {
	const message = `${HTTP_FETCH} reads only text, PDF, .docx, .xlsx, .pptx and OpenDocument, and ${host} answered ${status} with ${contentType ?? 'binary data of no stated type'}`;
	return new HttpFetchError('unsupported_content_type', message, { host, status, contentType });
}

function fileError({ host, status, type, kind }: ScrubbedResponse, reason: string, why: string): HttpFetchError {
	const message = `${HTTP_FETCH} cannot read the ${FILES[kind]} from ${host}: ${why}`;
	return new HttpFetchError('unsupported_content_type', message, { host, status, contentType: type.essence, reason });
}

export function faultyFile(response: ScrubbedResponse, fault: keyof typeof FAULTS | 'memory'): HttpFetchError {
	if (fault === 'memory') return fileError(response, `${response.kind}_memory`, NEEDS_MEMORY);
	return fileError(response, fault, FAULTS[fault]);
}

/** For a response that was cut at `maxBytes`. */
export function howToGetWhole(response: ScrubbedResponse): string {
	const { maxBytes, ceiling, fixed } = response.cut!;
	if (maxBytes >= ceiling || Number(response.headers['content-length']) > ceiling)
		return `only the operator can raise maxBytes above ${ceiling}`;
	if (fixed) return 'maxBytes cannot be raised for this URL, now that confidential data has been read';
	return `repeat the call with maxBytes ${ceiling}`;
}

export function fileTooLarge(response: ScrubbedResponse): HttpFetchError {
	const why = `it is longer than maxBytes (${response.cut!.maxBytes}), and a part cannot be read; ${howToGetWhole(response)}`;
	return fileError(response, `${response.kind}_too_large`, why);
}
