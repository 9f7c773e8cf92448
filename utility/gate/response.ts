import { MASK } from '../config/configError.ts';
import type { Deadline } from '../deadline.ts';
import { decodeText, didNotDecode } from '../reading/decodeText.ts';
import { gunzipped } from '../reading/gunzip.ts';
import { isHtml, parseMediaType } from '../reading/mediaType.ts';
import type { ScrubbedResponse } from '../reading/response.ts';
import { NO_TEXT, type Scrubbed } from '../scrubbed.ts';
import { COSTLY_BYTES, yieldToEventLoop } from '../yielding.ts';
import { readBody, type Body, type OnLargeBody } from './body.ts';
import type { Call } from './call.ts';
import type { Gate } from './gate.ts';
import type { Exchange, ResponseHeaders } from './net/exchange.ts';
import type { Redactor } from './redactor.ts';
import { withoutFragment } from './policy/url.ts';

/** For reading what had come of a stream that the deadline ended. */
const AFTER_STREAM_MS = 5000;
const COOKIE_VALUE = /^([^=;]*=)?[^;]*/;

/** One string a name, without cookie values. A server chooses the names too. */
function headersOf(redactor: Redactor, received: ResponseHeaders): Record<string, Scrubbed> {
	const headers: Record<string, Scrubbed> = {};
	for (const name in received) {
		let value = received[name] ?? '';
		if (name === 'set-cookie' || name === 'set-cookie2')
			value = [value].flat().map((cookie) => redactor.text(cookie).replace(COOKIE_VALUE, `$1${MASK}`));
		// Assigning a string to `__proto__` does nothing, which drops that header.
		headers[redactor.text(name)] = redactor.text(typeof value === 'string' ? value : value.join(', '));
	}
	return headers;
}

/** The text of a body's first `maxBytes`. Its bytes may run past that, by the redactor's `lookahead`. */
function textOf(redactor: Redactor, body: Body, maxBytes: number, deadline: Deadline): Promise<Scrubbed> {
	const { kind, bytes, open } = body;
	const type = kind === 'html' && !isHtml(body.type.essence) ? { ...body.type, essence: 'text/html' } : body.type;
	const text = decodeText(bytes, type);
	let { length } = text;
	// A cut inside a character decodes to a replacement character.
	if (bytes.length > maxBytes) length = decodeText(bytes.subarray(0, maxBytes), type).replace(/\ufffd$/, '').length;
	// The deadline may have cut a secret in two, and no secret spans a line.
	if (open && redactor.scrubs) length = Math.min(length, text.lastIndexOf('\n') + 1);
	return redactor.longText(text, deadline, Math.min(length, text.length));
}

/** Reads a call's last response, and releases it. Each part is scrubbed before a parser, which could cut a secret, sees it. */
export async function readResponse(
	{ policy, redactor }: Gate,
	call: Call,
	exchange: Exchange,
	maxBytes: number,
	onLarge: OnLargeBody
): Promise<ScrubbedResponse> {
	const limit = maxBytes + redactor.lookahead;
	let body: Body;
	try {
		body = await readBody(exchange, limit, onLarge);
	} finally {
		exchange.release();
	}
	if (body.kind === 'gzip') body = await call.deadline.race(() => gunzipped(body, limit));
	const { kind, bytes, open = false } = body;
	if (open) call.startClock(AFTER_STREAM_MS);
	if (bytes.length > COSTLY_BYTES) await call.deadline.race(yieldToEventLoop);
	const cut = bytes.length > maxBytes;
	let content: ScrubbedResponse['content'] = NO_TEXT;
	if (kind === 'html' || kind === 'text') content = await textOf(redactor, body, maxBytes, call.deadline);
	else if (kind !== 'binary' && !cut) content = bytes;

	const { url, target } = exchange.permit.request;
	const headers = headersOf(redactor, exchange.headers);
	const fragment = call.hops.findLast((hop) => hop.status && hop.request.url.hash)?.request.url.hash ?? '';
	return {
		status: exchange.status,
		headers,
		finalUrl: redactor.text(withoutFragment(url)),
		fragment: redactor.text(fragment).slice(1),
		host: redactor.text(target.host),
		type: redactor.scrubs ? parseMediaType(headers['content-type']) : body.type,
		kind,
		content,
		undecoded: typeof content === 'string' && didNotDecode(content, bytes),
		truncated: cut || open || exchange.endedInReset,
		cut: cut ? { maxBytes, ceiling: policy.maxBytes, fixed: call.hops[0]!.decision?.spent !== undefined } : undefined,
		stillOpen: open,
		redirectHeld: call.hops.at(-1) !== exchange.hop,
		user: call.user,
		scrub: redactor.afterConversion(call.signedIn),
	};
}
