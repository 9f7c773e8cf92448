// The errors for a response that arrived and cannot become text.
import type { Exchange } from '../../gate/net/exchange.ts';
import type { Policy } from '../../gate/policy/policy.ts';
import { MAX_PDF_MEGABYTES, type PdfFault } from '../../reading/pdf/types.ts';
import { HttpFetchError } from '../errors.ts';

export interface Unread {
	policy: Policy;
	exchange: Exchange;
	contentType: string | null;
}

const PDF_FAULTS: Record<PdfFault, string> = {
	pdf_password: 'it needs a password',
	pdf_damaged: 'it is damaged, or is not a PDF',
	pdf_memory: `it needs more than ${MAX_PDF_MEGABYTES} MB of memory`,
};

export function notText({ policy, exchange: { hop, status }, contentType }: Unread): HttpFetchError {
	const { host } = hop.target;
	const message = `${policy.toolName} reads only text and PDF, and ${host} answered ${status} with ${contentType ?? 'binary data of no stated type'}`;
	return new HttpFetchError('unsupported_content_type', message, { host, status, contentType });
}

function pdfError(
	{ policy, exchange: { hop, status }, contentType }: Unread,
	reason: string,
	why: string
): HttpFetchError {
	const { host } = hop.target;
	const message = `${policy.toolName} cannot read the PDF from ${host}: ${why}`;
	return new HttpFetchError('unsupported_content_type', message, { host, status, contentType, reason });
}

export function faultyPdf(unread: Unread, fault: PdfFault): HttpFetchError {
	return pdfError(unread, fault, PDF_FAULTS[fault]);
}

/** `fixed` says that the data guard set `maxBytes`, whatever the call asked for. */
export function pdfTooLarge(unread: Unread, maxBytes: number, fixed: boolean): HttpFetchError {
	const most = unread.policy.maxBytes;
	let advice = `repeat the call with maxBytes ${most}`;
	if (maxBytes >= most || Number(unread.exchange.header('content-length')) > most)
		advice = `only the operator can raise maxBytes above ${most}`;
	else if (fixed) advice = 'maxBytes cannot be raised for this URL, now that confidential data has been read';
	const why = `it is longer than maxBytes (${maxBytes}), and a part cannot be read; ${advice}`;
	return pdfError(unread, 'pdf_too_large', why);
}
