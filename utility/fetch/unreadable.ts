// The errors for a response that arrived and cannot become text.
import type { Exchange } from '../net/exchange.ts';
import type { Policy } from '../policy/policy.ts';
import { MAX_PDF_MEGABYTES, type PdfFault } from '../reading/pdf/types.ts';
import { HttpFetchError } from './errors.ts';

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

export function pdfTooLarge(unread: Unread, maxBytes: number): HttpFetchError {
	const most = unread.policy.maxBytes;
	const mayFit = maxBytes < most && !(Number(unread.exchange.header('content-length')) > most);
	const advice = mayFit
		? `repeat the call with maxBytes ${most}`
		: `only the operator can raise maxBytes above ${most}`;
	return pdfError(
		unread,
		'pdf_too_large',
		`it is longer than maxBytes (${maxBytes}), and a part cannot be read; ${advice}`
	);
}
