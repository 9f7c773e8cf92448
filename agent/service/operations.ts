import { isJson } from '../../utility/reading/mediaType.ts';
import { parseArguments, refuseUnknownFields, type FetchArguments } from '../../utility/fetch/request/arguments.ts';
import type { CallRecord } from '../../utility/fetch/record/callRecord.ts';
import type { DocumentRequest, FetchedDocument } from '../../utility/fetch/response/document.ts';
import type { Engine } from '../../utility/fetch/engine.ts';
import { invalid } from '../../utility/fetch/errors.ts';
import type { Policy } from '../../utility/gate/policy/policy.ts';
import { isRecord } from '../../utility/values.ts';

const MAX_URL_LENGTH = 2000;
const DEFAULT_MAX_BYTES = 2_000_000;
const REPLY_HEADERS = new Set([
	'content-type',
	'content-length',
	'content-language',
	'location',
	'etag',
	'last-modified',
	'cache-control',
	'retry-after',
	'www-authenticate',
]);

export interface Operation {
	fields: readonly string[];
	/** Why the caller may not put this name in `headers`. */
	headerFault?(name: string): string | undefined;
	/** How its request differs from the tool's. */
	overrides?: Partial<DocumentRequest>;
	/** The 200 reply, as JSON. */
	reply(document: FetchedDocument): string;
}

function success({ finalUrl, status, contentType }: FetchedDocument, rest: Record<string, unknown>): string {
	return JSON.stringify({ ok: true, finalUrl, status, contentType, ...rest });
}

function isWholeJson({ contentType, truncated, body }: FetchedDocument): boolean {
	if (truncated || !isJson(contentType)) return false;
	try {
		JSON.parse(body);
		return true;
	} catch {
		return false;
	}
}

const fetchUrl: Operation = {
	fields: ['url', 'format', 'maxBytes', 'headers', 'auth'],
	headerFault: (name) =>
		name === 'accept' || name === 'accept-language' ? undefined : 'is not one of accept and accept-language',
	reply(document) {
		const { title, note, body, links, truncated } = document;
		return success(document, {
			title,
			note,
			...(links ? { links } : { content: body }),
			truncated,
			source: 'external',
		});
	},
};

const checkUrl: Operation = {
	fields: ['url', 'auth'],
	overrides: { method: 'HEAD', redirect: 'manual', format: undefined },
	reply(document) {
		const { 'content-length': length = '', location = null } = document.headers;
		return success(document, {
			contentLength: /^\d+$/.test(length) ? Number(length) : null,
			redirectLocation: location,
		});
	},
};

const httpRequest: Operation = {
	fields: ['method', 'url', 'headers', 'body', 'json', 'auth', 'maxBytes'],
	headerFault: (name) => (name === 'authorization' || name === 'cookie' ? 'may come only through auth' : undefined),
	overrides: { format: undefined },
	reply(document) {
		const headers = Object.fromEntries(Object.entries(document.headers).filter(([name]) => REPLY_HEADERS.has(name)));
		const head = success(document, { headers, truncated: document.truncated, source: 'external' });
		// The server's own text: writing the parsed value again would round a 64-bit id, and overflow on deep nesting.
		return `${head.slice(0, -1)},"body":${isWholeJson(document) ? document.body : JSON.stringify(document.body)}}`;
	},
};

export const OPERATIONS: ReadonlyMap<string, Operation> = new Map([
	['fetch-url', fetchUrl],
	['check-url', checkUrl],
	['http-request', httpRequest],
]);

function parseInput(policy: Policy, operation: Operation, input: unknown): FetchArguments {
	if (!isRecord(input)) throw invalid('input', 'must be a JSON object with a url');
	refuseUnknownFields(input, operation.fields);
	if (typeof input.url === 'string' && input.url.length > MAX_URL_LENGTH) {
		throw invalid('url', `is over ${MAX_URL_LENGTH} characters`);
	}
	const maxBytes = input.maxBytes ?? Math.min(DEFAULT_MAX_BYTES, policy.maxBytes);
	const request = parseArguments(policy, { ...input, maxBytes });
	for (const name of Object.keys(input.headers ?? {}).map((written) => written.toLowerCase())) {
		const fault = operation.headerFault?.(name);
		if (fault) throw invalid(`headers.${name}`, fault);
	}
	return request;
}

/** @throws {HttpFetchError} */
export async function perform(
	engine: Engine,
	operation: Operation,
	input: unknown,
	signal: AbortSignal,
	onEnd: (record: CallRecord) => void
): Promise<string> {
	const { policy } = engine;
	const request = { ...parseInput(policy, operation, input), timeoutMs: policy.timeoutMs, ...operation.overrides };
	// Nothing is said of what the caller has read, so the data guard assumes the worst.
	return operation.reply(await engine.fetchDocument(request, { signal }, onEnd));
}
