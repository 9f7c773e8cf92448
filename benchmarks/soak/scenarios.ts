import { DOMAIN, UNLISTED_HOST } from './names.ts';
import type { ReplyName } from './replies.ts';
import { LENGTHS, textFor } from './texts.ts';

export interface Scenario {
	reply: ReplyName;
	/** How often it comes, beside the others. */
	weight: number;
	/** How a call may end: `result`, `truncated`, a status other than 200, or an error's reason or else its code. */
	endings: readonly string[];
	/** What a `result` must hold. By default, the small text. */
	body?: (id: string) => string;
	/** By default, one of a few hosts whose connections all scenarios share. */
	host?: (id: string) => string;
	scheme?: 'https';
	args?: (id: string) => Record<string, unknown>;
}

const CAPPED_BYTES = 65_536;

type Details = Partial<Scenario>;

function scenarios(endings: string[], weight: number, replies: ReplyName[], details: Details = {}): Scenario[] {
	return replies.map((reply) => ({ reply, weight, endings, ...details }));
}

const at = (label: string): Details => ({ host: () => `${label}.${DOMAIN}` });
const ofLength = (length: number): Details => ({ body: (id) => textFor(id, length) });
const hurried: Details = { args: (id) => ({ timeoutMs: 20 + (Number(id) % 100) }) };
const capped: Details = { args: () => ({ maxBytes: CAPPED_BYTES }) };
const posting = (length: number): Details => ({ args: (id) => ({ method: 'POST', body: textFor(id, length) }) });

export const SCENARIOS: readonly Scenario[] = [
	...scenarios(['result'], 200, ['text']),
	...scenarios(['result'], 40, ['text'], { host: (id) => `name-${id}.${DOMAIN}` }),
	...scenarios(['result'], 20, ['redirect', 'smallPage', 'sizedGzip']),
	...scenarios(['result'], 20, ['echo'], posting(LENGTHS.small)),
	...scenarios(['result'], 20, ['paged'], { ...ofLength(LENGTHS.paged), args: () => ({ maxChars: 1500 }) }),
	...scenarios(['result'], 8, ['gzip', 'deflate', 'brotli', 'largePage'], ofLength(LENGTHS.compressed)),
	...scenarios(['result'], 2, ['large'], ofLength(LENGTHS.large)),

	...scenarios(['result'], 8, ['article'], { ...ofLength(LENGTHS.compressed), args: () => ({ format: 'main' }) }),
	...scenarios(['result'], 8, ['paged'], { ...ofLength(LENGTHS.paged), args: (id) => ({ find: id, maxChars: 1500 }) }),
	...scenarios(['result'], 2, ['pdf'], { body: (id) => `## Page 1\n\n${id}` }),
	...scenarios(['pdf_damaged'], 1, ['damagedPdf']),
	...scenarios(['pdf_too_large'], 1, ['endlessPdf'], capped),
	...scenarios(['fetch_timeout', 'conversion', 'busy'], 1, ['slowPdf'], hurried),
	...scenarios(['truncated', 'fetch_timeout'], 2, ['openStream'], hurried),

	...scenarios(['result'], 2, ['endlessRedirect']),
	...scenarios(['too_many_redirects'], 4, ['redirectLoop']),
	...scenarios(['bad_redirect'], 2, ['redirectNowhere']),
	...scenarios(['not_allowed'], 2, ['redirectOut']),
	...scenarios(['not_allowed'], 2, ['text'], { host: () => UNLISTED_HOST }),
	...scenarios(['private_address'], 2, ['text'], at('mapped')),
	...scenarios(['url_unresolvable'], 2, ['text'], at('missing')),

	...scenarios(['connection_reset'], 4, ['reset', 'resetInBody', 'shortBody']),
	// A host each, because the next call to take such a connection may find it closed.
	...scenarios(['result', 'connection_reset'], 8, ['closeAfter'], at('closing')),
	...scenarios(['413', 'connection_reset'], 1, ['refuseUpload'], { ...at('refusing'), ...posting(LENGTHS.large) }),

	...scenarios(['fetch_timeout'], 3, ['stall', 'stallInHeaders', 'stallInBody', 'stallInGzip'], hurried),
	...scenarios(['fetch_timeout'], 2, ['drip', 'endlessHints'], hurried),
	...scenarios(['fetch_timeout'], 2, ['text'], { ...hurried, ...at('silent') }),
	...scenarios(['fetch_timeout'], 2, ['text'], { ...hurried, scheme: 'https' }),
	...scenarios(['fetch_timeout', 'conversion', 'busy', 'truncated'], 1, ['costlyPage'], hurried),

	...scenarios(['truncated'], 4, ['endless', 'bomb'], capped),
	...scenarios(['other'], 1, ['endlessEmptyGzip'], capped),
	...scenarios(['bad_encoding'], 2, ['corruptGzip', 'cutGzip']),
	...scenarios(['unsupported_content_type'], 2, ['image']),

	...scenarios(['bad_response'], 2, ['notHttp', 'badHeader', 'hugeHeaders', 'badChunk']),
	// undici reports these two as it does a connection that was cut.
	...scenarios(['bad_response', 'connection_reset'], 2, ['upgrade', 'twoLengths']),
];
