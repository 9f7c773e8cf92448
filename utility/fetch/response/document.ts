import { isSafeMethod } from '../../config/options.ts';
import type { Exchange } from '../../gate/net/exchange.ts';
import type { ContentKind } from '../../reading/contentKind.ts';
import type { Layout } from '../../reading/find/search.ts';
import { isHtml } from '../../reading/mediaType.ts';
import { COSTLY_BYTES, yieldToEventLoop } from '../../yielding.ts';
import type { Format, Link } from '../../reading/types.ts';
import { readBody, type Body } from './body.ts';
import { isConfidential, isSignedIn, type Call } from '../call.ts';
import { pageDocument, pdfDocument, type Page } from './convert.ts';
import type { Engine } from '../engine.ts';
import { Place } from './largeBodies.ts';
import { REDIRECT_HELD, STREAM_STILL_OPEN } from './notes.ts';
import type { OutgoingRequest } from '../request/request.ts';
import { readableHeaders } from './responseHeaders.ts';
import { faultyPdf, notText, pdfTooLarge } from './unreadable.ts';
import { withoutFragment } from '../request/url.ts';

export interface DocumentRequest extends OutgoingRequest {
	maxBytes: number;
	timeoutMs: number;
	/** Without one, HTML is not looked at. */
	format?: Format;
}

/** A whole response as text, with nothing of the operator's secrets in it. */
export interface FetchedDocument {
	status: number;
	headers: Record<string, string>;
	finalUrl: string;
	contentType: string | null;
	/** Whether content was lost. */
	truncated: boolean;
	/** The data guard's label, which every page of the document carries. */
	confidential: boolean;
	body: string;
	title?: string;
	links?: Link[];
	note?: string;
	/** The text that `main` left out. */
	omitted?: string;
	layout?: Layout;
	/** Kept where a search in another format must not send the request again. */
	page?: Page;
}

async function documentOf(
	{ policy, exit }: Engine,
	exchange: Exchange,
	{ maxBytes, format, method }: DocumentRequest,
	call: Call,
	{ type, kind, bytes, open = false }: Body
): Promise<FetchedDocument> {
	const unread = { policy, exchange, contentType: type.essence };
	if (kind === 'binary') throw notText(unread);

	const response: FetchedDocument = {
		status: exchange.status,
		headers: exit.headers(readableHeaders(exchange.headers)),
		finalUrl: exit.text(withoutFragment(exchange.hop.url)),
		contentType: type.essence && exit.text(type.essence),
		truncated: bytes.length > maxBytes || exchange.endedInReset || open,
		confidential: call.hops.some((hop) => isConfidential(call, hop)),
		body: '',
		note: call.heldRedirect && REDIRECT_HELD,
	};
	const costly = bytes.length > COSTLY_BYTES;

	if (kind === 'pdf') {
		if (bytes.length > maxBytes) throw pdfTooLarge(unread, maxBytes, call.situation.freeUrl !== undefined);
		const { convertPdf } = await import('../../reading/pdf/convertPdf.ts');
		const pdf = await call.deadline.race((signal) => convertPdf(bytes, signal));
		if ('fault' in pdf) throw faultyPdf(unread, pdf.fault);
		return pdfDocument(exit, response, pdf, call);
	}

	if (kind === 'html' && format) {
		const markup = isHtml(type.essence) ? type : { ...type, essence: 'text/html' };
		const unsafe = !isSafeMethod(method);
		if (costly) await call.deadline.race(yieldToEventLoop);
		const html =
			response.truncated || unsafe
				? await exit.body(bytes, markup, maxBytes, call.deadline)
				: await exit.page(bytes, markup, call.deadline);
		const page = {
			html,
			xhtml: type.essence === 'application/xhtml+xml',
			response,
			signedIn: isSignedIn(call),
			unsafe,
		};
		const document = await pageDocument(exit, page, format, call.deadline);
		// A response without a body is not a page that lacks text.
		return bytes.length > 0 ? document : { ...document, note: response.note, page: undefined };
	}

	const deadline = open ? undefined : call.deadline;
	if (costly) await deadline?.race(yieldToEventLoop);
	response.body = await exit.body(bytes, type, maxBytes, deadline);
	if (open) {
		// The deadline may have cut a secret in two, and no secret spans a line.
		if (exit.scrubs) response.body = response.body.slice(0, response.body.lastIndexOf('\n') + 1);
		response.note = STREAM_STILL_OPEN;
	}
	return response;
}

/** Reads, scrubs and converts a call's last response, and releases it. */
export async function readDocument(
	engine: Engine,
	exchange: Exchange,
	request: DocumentRequest,
	call: Call
): Promise<FetchedDocument> {
	const place = new Place();
	async function waitForPlace(kind: ContentKind): Promise<void> {
		await call.deadline.race((signal) => place.take(kind, signal));
		call.deadline.step((interruption) => exchange.release(interruption));
	}
	try {
		let body: Body;
		try {
			body = await readBody(exchange, request.maxBytes + engine.exit.lookahead, waitForPlace);
		} finally {
			exchange.release();
		}
		place.keep();
		return await documentOf(engine, exchange, request, call, body);
	} finally {
		place.leave();
	}
}
