import { parseArguments, refuseUnknownFields, type FetchArguments } from '../../utility/fetch/arguments.ts';
import type { Engine } from '../../utility/fetch/engine.ts';
import { tidyArguments } from '../../utility/fetch/looseArguments.ts';
import type { Policy } from '../../utility/gate/policy/policy.ts';
import type { WriteRecord } from '../../utility/gate/recorder.ts';
import type { GateRequest } from '../../utility/gate/request.ts';
import { invalid } from '../../utility/httpFetchError.ts';
import { isJson } from '../../utility/reading/mediaType.ts';
import type { HttpFetchResult } from '../../utility/reading/result.ts';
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

/** A whole result. It has a `ref` only when its response is cached. */
type Reading = Omit<HttpFetchResult, 'ref'> & { ref?: string };

export interface ServiceOperation {
	fields: readonly string[];
	/** Why the caller may not put this name in `headers`. */
	headerFault?(name: string): string | undefined;
	/** How its request differs from the tool's. */
	overrides?: Partial<GateRequest>;
	/** The 200 reply, as JSON. */
	reply(result: Reading): string;
}

function success({ ref, finalUrl, status, contentType }: Reading, rest: Record<string, unknown>): string {
	return JSON.stringify({ ok: true, ref, finalUrl, status, contentType, ...rest });
}

function isWholeJson({ contentType, truncated, body }: Reading): boolean {
	if (truncated || !isJson(contentType)) return false;
	try {
		JSON.parse(body);
		return true;
	} catch {
		return false;
	}
}

const fetchUrl: ServiceOperation = {
	fields: ['url', 'format', 'maxBytes', 'headers', 'auth', 'keep', 'ref', 'select'],
	headerFault: (name) =>
		name === 'accept' || name === 'accept-language' ? undefined : 'is not one of accept and accept-language',
	reply(result) {
		const { title, note, body, links, truncated } = result;
		return success(result, {
			title,
			note,
			...(links ? { links } : { content: body }),
			truncated,
			source: 'external',
		});
	},
};

const checkUrl: ServiceOperation = {
	fields: ['url', 'auth'],
	overrides: { method: 'HEAD', redirect: 'manual' },
	reply(result) {
		const { 'content-length': length = '', location = null } = result.headers;
		return success(result, {
			contentLength: /^\d+$/.test(length) ? Number(length) : null,
			redirectLocation: location,
		});
	},
};

const httpRequest: ServiceOperation = {
	fields: ['method', 'url', 'headers', 'body', 'json', 'auth', 'maxBytes', 'keep'],
	headerFault: (name) => (name === 'authorization' || name === 'cookie' ? 'may come only through auth' : undefined),
	reply(result) {
		const headers = Object.fromEntries(Object.entries(result.headers).filter(([name]) => REPLY_HEADERS.has(name)));
		const head = success(result, { headers, truncated: result.truncated, source: 'external' });
		// The server's own text: writing the parsed value again would round a 64-bit id, and overflow on deep nesting.
		return `${head.slice(0, -1)},"body":${isWholeJson(result) ? result.body : JSON.stringify(result.body)}}`;
	},
};

export const OPERATIONS: ReadonlyMap<string, ServiceOperation> = new Map([
	['fetch-url', fetchUrl],
	['check-url', checkUrl],
	['http-request', httpRequest],
]);

function parseInput(policy: Policy, operation: ServiceOperation, input: unknown): FetchArguments {
	if (!isRecord(input)) throw invalid('input', 'must be a JSON object with a url');
	refuseUnknownFields(input, operation.fields);
	if (typeof input.url === 'string' && input.url.length > MAX_URL_LENGTH) {
		throw invalid('url', `is over ${MAX_URL_LENGTH} characters`);
	}
	const { keep = false, ...args } = input;
	if (typeof keep !== 'boolean' && keep !== null) throw invalid('keep', 'must be true or false');
	const maxBytes = args.maxBytes ?? Math.min(DEFAULT_MAX_BYTES, policy.maxBytes);
	const { request, ref, view, timeoutMs } = parseArguments(policy, { ...args, maxBytes, timeoutMs: policy.timeoutMs });
	// As they were understood, since they may have come as JSON text.
	for (const name of Object.keys(tidyArguments(args, false).headers ?? {}).map((written) => written.toLowerCase())) {
		const fault = operation.headerFault?.(name);
		if (fault) throw invalid(`headers.${name}`, fault);
	}
	return {
		request: request && { ...request, ...operation.overrides },
		ref,
		view: operation.fields.includes('format') ? view : { ...view, format: undefined },
		timeoutMs,
		keep: keep === true || ref !== undefined,
	};
}

/** @throws {HttpFetchError} */
export async function perform(
	engine: Engine,
	operation: ServiceOperation,
	input: unknown,
	signal: AbortSignal,
	write: WriteRecord
): Promise<string> {
	const parsed = parseInput(engine.policy, operation, input);
	// Nothing is said of what the caller has read, so the data guard assumes the worst.
	const result = await engine.fetch(input, { signal, sessionless: true }, write, () => parsed);
	return operation.reply({ ...result, ref: parsed.keep ? result.ref : undefined });
}
