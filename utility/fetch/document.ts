import type { Exchange } from '../net/exchange.ts';
import { convertPage } from '../reading/html/convertPage.ts';
import { isHtml, parseMediaType } from '../reading/mediaType.ts';
import { ownTurn } from '../reading/ownTurn.ts';
import type { ConversionJob, Format, Link } from '../reading/types.ts';
import { readBody } from './body.ts';
import { isConfidential, isSignedIn, type Call } from './call.ts';
import type { Engine } from './engine.ts';
import type { OutgoingRequest } from './request.ts';
import { readableHeaders } from './responseHeaders.ts';
import { withoutFragment } from './url.ts';

/** Decoding this much can take a millisecond or two. */
const COSTLY_BYTES = 256 * 1024;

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
}

/** Conversion joins what tags held apart, so it can bring a secret together. */
async function convert({ exit }: Engine, call: Call, document: FetchedDocument, job: ConversionJob): Promise<void> {
	const { body, title, links, lossy } = await call.deadline.race((signal) => convertPage(job, signal));
	document.truncated ||= lossy;
	const wasCut = document.truncated && isSignedIn(call) && job.format !== 'raw';
	document.body = exit.text(body, wasCut);
	if (title) document.title = exit.text(title);
	if (links) {
		document.links = links.map(({ text, href }, index) => ({
			text: exit.text(text, wasCut && index === links.length - 1),
			href: exit.text(href),
		}));
	}
}

/** Reads, scrubs and converts a call's last response, and releases it. */
export async function readDocument(
	engine: Engine,
	exchange: Exchange,
	request: DocumentRequest,
	call: Call
): Promise<FetchedDocument> {
	const { policy, exit } = engine;
	const type = parseMediaType(exchange.header('content-type'));
	let bytes: Buffer;
	try {
		bytes = await readBody(policy.toolName, exchange, type, request.maxBytes + exit.lookahead);
	} finally {
		exchange.release();
	}
	const truncated = bytes.length > request.maxBytes || exchange.endedInReset;
	const format = isHtml(type.essence) ? request.format : undefined;
	const costly = bytes.length > COSTLY_BYTES;
	// With no secret to remove and no cut to mend, only the worker that converts a large page needs its text.
	const undecoded = costly && format !== undefined && !exit.scrubs && !truncated;
	if (costly && !undecoded) await call.deadline.race(ownTurn);

	const document: FetchedDocument = {
		status: exchange.status,
		headers: exit.headers(readableHeaders(exchange.headers)),
		finalUrl: exit.text(withoutFragment(exchange.hop.url)),
		contentType: type.essence && exit.text(type.essence),
		truncated,
		confidential: call.hops.some((hop) => isConfidential(call, hop)),
		body: undecoded ? '' : exit.body(bytes, type, request.maxBytes),
	};
	if (format) {
		const html = undecoded ? { bytes, type } : document.body;
		await convert(engine, call, document, { html, format, url: document.finalUrl });
	}
	return document;
}
