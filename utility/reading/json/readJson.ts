// An expression can take a string apart, so it only ever sees scrubbed text. What it gives is scrubbed again.
import type { Deadline } from '../../deadline.ts';
import { invalid, type HttpFetchError } from '../../httpFetchError.ts';
import type { Scrubbed } from '../../scrubbed.ts';
import { isJsonLines } from '../contentKind.ts';
import { convertPage } from '../html/convertPage.ts';
import { jsonLdNote, morePagesNote, noteOf, slipsNote, UNDECODED } from '../notes.ts';
import { inProcess } from '../process/pools.ts';
import type { Content, ScrubbedResponse } from '../response.ts';
import { howToGetWhole, NEEDS_MEMORY } from '../unreadable.ts';
import { shapeOfSource } from './shape.ts';
import type { JsonSource } from './types.ts';

/** The shape of this much JSON takes a few milliseconds. */
const MAX_INLINE_CHARS = 512 * 1024;
// https://www.rfc-editor.org/rfc/rfc8288#section-3.3
const NEXT_LINK = /;\s*rel\s*=\s*(?:"(?:[^"]* )?)?next\b(?!-)/i;
const OBJECT_OR_LIST = /^(?:\)\]\}',?)?\W{0,64}?[[{]/;

function textSource({ kind, content, type }: ScrubbedResponse): { text: string; lines: boolean } | undefined {
	return kind === 'text' && typeof content === 'string'
		? { text: content, lines: isJsonLines(type.essence) }
		: undefined;
}

function unreadable(response: ScrubbedResponse, why: string): HttpFetchError {
	const { status, type } = response;
	return invalid('select', `cannot read this response (${status}, ${type.essence ?? 'no type'}): ${why}`);
}

function incomplete(response: ScrubbedResponse): HttpFetchError {
	if (!response.cut) return unreadable(response, 'it ended before it was complete');
	const advice = `${howToGetWhole(response)}, or ask the server for a smaller page`;
	return unreadable(response, `it was cut at maxBytes (${response.cut.maxBytes}); ${advice}`);
}

async function sourceOf(response: ScrubbedResponse, deadline: Deadline): Promise<JsonSource> {
	const { kind, content: html, finalUrl: url, truncated, stillOpen } = response;
	const source = textSource(response);
	if (source && stillOpen) return { ...source, text: source.text.slice(0, source.text.lastIndexOf('\n') + 1) };
	if (source && truncated) throw incomplete(response);
	if (source) return source;
	if (kind !== 'html' || typeof html !== 'string') throw unreadable(response, 'it is not JSON');
	const { jsonLd } = await deadline.race((signal) =>
		convertPage({ html, format: 'raw', url }, signal, { user: response.user, deadline })
	);
	if (jsonLd?.length) return { scripts: jsonLd };
	throw truncated ? incomplete(response) : unreadable(response, 'it is a page without JSON-LD');
}

/** The value of an expression, as JSON. */
export async function selectFrom(response: ScrubbedResponse, expression: string, deadline: Deadline): Promise<Content> {
	const { scrub, headers, truncated, undecoded } = response;
	const source = await sourceOf(response, deadline);
	const linksOn = NEXT_LINK.test(headers.link ?? '');
	const selection = await deadline.race((signal) =>
		inProcess('select', { source, expression, linksOn }, signal, { user: response.user, deadline })
	);
	if ('fault' in selection) {
		if (selection.fault === 'memory') throw invalid('select', `failed: ${NEEDS_MEMORY}`);
		if (selection.fault === 'select_failed') throw invalid('select', `failed: ${selection.detail}`);
		throw unreadable(response, selection.detail);
	}
	const { body, shape, empty, skipped, slips, morePages } = selection;
	return {
		truncated: truncated || skipped > 0,
		body: await scrub(body, deadline),
		shape: empty || /^[[{]/.test(body) ? await scrub(shape, deadline) : null,
		selectedNothing: empty,
		layout: { json: true },
		note: noteOf(
			slips.length > 0 && (await scrub(slipsNote(slips), deadline)),
			morePages && morePagesNote(morePages.total),
			undecoded && body.includes('\ufffd') && UNDECODED,
			jsonLdNote(skipped)
		),
	};
}

/** Null unless it is whole JSON, whatever its type says, that a document process has room for. */
export async function shapeOfResponse(response: ScrubbedResponse, deadline: Deadline): Promise<Scrubbed | null> {
	const source = textSource(response);
	if (!source || response.truncated || !OBJECT_OR_LIST.test(source.text)) return null;
	const shape =
		source.text.length <= MAX_INLINE_CHARS
			? shapeOfSource(source)
			: await deadline.race((signal) =>
					inProcess('shape', source, signal, { user: response.user, deadline }).catch(() => undefined)
				);
	return typeof shape === 'string' ? response.scrub(shape, deadline) : null;
}
