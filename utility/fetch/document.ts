import { decodeText } from '../reading/decodeText.ts';
import { convertPage } from '../reading/html/convertPage.ts';
import { isHtml, parseMediaType, type MediaType } from '../reading/mediaType.ts';
import { characterStart } from '../reading/paging.ts';
import type { ConversionJob, Converted, Format, Link } from '../reading/types.ts';
import type { Scrubber } from '../secrets/scrubber.ts';
import { readBody } from './body.ts';
import type { Call } from './call.ts';
import type { Engine } from './engine.ts';
import { failureOf } from './failures.ts';
import { followHops } from './hopLoop.ts';
import { ownTurn } from '../reading/ownTurn.ts';
import type { OutgoingRequest } from './request.ts';
import { readableHeaders } from './responseHeaders.ts';
import { withoutFragment } from './url.ts';

/** Decoding this much can take a millisecond or two. */
const COSTLY_BYTES = 256 * 1024;

export interface DocumentRequest extends OutgoingRequest {
	maxBytes: number;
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
	body: string;
	title?: string;
	links?: Link[];
}

/** `bytes` may run past `maxBytes`, so that a secret that spans the cut is removed whole. */
function textOf(bytes: Buffer, type: MediaType, maxBytes: number, scrubber: Scrubber | undefined): string {
	if (bytes.length <= maxBytes) {
		const text = decodeText(bytes, type);
		return scrubber ? scrubber.scrub(text) : text;
	}
	// A cut inside a character decodes to a replacement character.
	const kept = decodeText(bytes.subarray(0, maxBytes), type).replace(/\ufffd$/, '');
	if (!scrubber) return kept;
	// Decoded apart, the two can differ in charset, when the declaration itself lies past the cut.
	const whole = decodeText(bytes, type);
	return scrubber.scrub(whole, characterStart(whole, Math.min(kept.length, whole.length)));
}

/** Conversion joins what tags held apart, so it can bring a secret together. */
function scrubConverted(
	{ body, title, links, lossy }: Converted,
	scrubber: Scrubber,
	mayEndInSecret: boolean
): Converted {
	// A cut may have left the start of such a secret at the end. A tail of fixed length goes, whatever it holds.
	const trim = (text: string, cut: boolean): string =>
		scrubber.scrub(text, cut ? characterStart(text, Math.max(0, text.length - scrubber.longest * 2)) : text.length);
	return {
		body: trim(body, mayEndInSecret),
		title: title && scrubber.scrub(title),
		links: links?.map(({ text, href }, index) => ({
			text: trim(text, mayEndInSecret && index === links.length - 1),
			href: scrubber.scrub(href),
		})),
		lossy,
	};
}

async function convert({ scrubber }: Engine, call: Call, document: FetchedDocument, job: ConversionJob): Promise<void> {
	let converted = await call.deadline.race((signal) => convertPage(job, signal));
	document.truncated ||= converted.lossy;
	if (scrubber)
		converted = scrubConverted(converted, scrubber, document.truncated && call.signedIn && job.format !== 'raw');
	document.body = converted.body;
	if (converted.title) document.title = converted.title;
	if (converted.links) document.links = converted.links;
}

/** One call, from its first check to readable text. It closes the call's deadline, and throws only `HttpFetchError`. */
export async function fetchDocument(engine: Engine, request: DocumentRequest, call: Call): Promise<FetchedDocument> {
	const { policy, scrubber } = engine;
	try {
		const exchange = await followHops(engine, request, call);
		const type = parseMediaType(exchange.header('content-type'));
		let bytes: Buffer;
		try {
			bytes = await readBody(policy.toolName, exchange, type, request.maxBytes + (scrubber?.lookahead ?? 0));
		} finally {
			exchange.release();
		}
		const truncated = bytes.length > request.maxBytes || exchange.endedInReset;
		const format = isHtml(type.essence) ? request.format : undefined;
		const costly = bytes.length > COSTLY_BYTES;
		// With no secret to remove and no cut to mend, only the worker that converts a large page needs its text.
		const undecoded = costly && format !== undefined && !scrubber && !truncated;
		if (costly && !undecoded) await call.deadline.race(ownTurn);

		const finalUrl = withoutFragment(exchange.hop.url);
		const document: FetchedDocument = {
			status: exchange.status,
			headers: readableHeaders(exchange.headers, scrubber),
			finalUrl: scrubber ? scrubber.scrub(finalUrl) : finalUrl,
			contentType: scrubber && type.essence ? scrubber.scrub(type.essence) : type.essence,
			truncated,
			body: undecoded ? '' : textOf(bytes, type, request.maxBytes, scrubber),
		};
		if (format) {
			const html = undecoded ? { bytes, type } : document.body;
			await convert(engine, call, document, { html, format, url: document.finalUrl });
		}
		return document;
	} catch (error) {
		throw failureOf(engine, call, error);
	} finally {
		call.deadline.close();
	}
}
