import { MAX_FIND_CHARS } from '../../reading/find/search.ts';
import { FORMATS, type Format } from '../../reading/types.ts';
import { AuthError, authHeader, headerFault } from '../../gate/secrets/headerSyntax.ts';
import { isSafeMethod, methodNamed, METHODS } from '../../config/options.ts';
import type { Policy } from '../../gate/policy/policy.ts';
import { spellingAdvice } from '../../config/spelling.ts';
import { oneLine, shorten } from '../../text.ts';
import { isRecord } from '../../values.ts';
import type { CallContext } from '../context.ts';
import type { DocumentRequest } from '../response/document.ts';
import { invalid } from '../errors.ts';
import { isEncoded, tidyArguments } from './looseArguments.ts';
import { parseDestination } from './url.ts';

export const ARGUMENT_NAMES = [
	'url',
	'method',
	'headers',
	'body',
	'json',
	'auth',
	'timeoutMs',
	'maxBytes',
	'format',
	'find',
	'offset',
	'maxChars',
] as const;

export const DEFAULT_MAX_BYTES = 2 * 1024 * 1024;
export const DEFAULT_TIMEOUT_MS = 30_000;
const MAX_HEADERS = 100;
const MAX_HEADER_CHARS = 64 * 1024;
const MAX_BODY_BYTES = 10_000_000;
const FOR_PROXY = /^proxy[-_.]authorization$/;

export interface FetchArguments extends DocumentRequest {
	body?: string;
	format: Format;
	find?: string;
	offset: number;
	maxChars: number;
}

function given(value: unknown): boolean {
	return value !== undefined && value !== null;
}

export function refuseUnknownFields(args: Record<string, unknown>, known: readonly string[]): void {
	for (const name of Object.keys(args)) {
		if (!known.includes(name))
			throw invalid(oneLine(shorten(name, 60)), `is not an argument; ${spellingAdvice(name, known)}`);
	}
}

function parseMethod(value: unknown): string {
	if (!given(value)) return 'GET';
	const method = methodNamed(value);
	if (!method) throw invalid('method', `must be one of ${METHODS.join(', ')}`);
	return method;
}

function parseInteger(field: string, value: unknown, least: number, most: number, fallback: number): number {
	if (!given(value)) return fallback;
	if (typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most) return value;
	throw invalid(
		field,
		`must be a whole number ${most === Infinity ? `of at least ${least}` : `from ${least} to ${most}`}`
	);
}

export function defaultFormat(forModel: boolean): Format {
	return forModel ? 'main' : 'markdown';
}

function parseFormat(value: unknown, forModel: boolean): Format {
	const format = given(value) ? FORMATS.find((name) => name === value) : defaultFormat(forModel);
	if (!format) throw invalid('format', `must be one of ${FORMATS.join(', ')}`);
	return format;
}

function parseFind(value: unknown): string | undefined {
	if (value === undefined || (typeof value === 'string' && value.length <= MAX_FIND_CHARS)) return value;
	throw invalid('find', `must be a text of at most ${MAX_FIND_CHARS} characters`);
}

export function parseHeaders(entries: [string, unknown][]): Record<string, string> {
	if (entries.length > MAX_HEADERS) throw invalid('headers', `holds more than ${MAX_HEADERS} headers`);
	const headers: Record<string, string> = {};
	let chars = 0;
	for (const [written, value] of entries) {
		const name = written.toLowerCase();
		// What is no name may be a whole header line, secret and all.
		const field = `headers.${shorten(/^[\w-]*/.exec(name)![0], 60)}`;
		if (typeof value !== 'string' && typeof value !== 'number') throw invalid(field, 'must be a string');
		const fault = Object.hasOwn(headers, name) ? 'is given twice' : headerFault(name, String(value));
		if (fault) throw invalid(field, fault);
		headers[name] = String(value);
		chars += name.length + headers[name].length;
	}
	if (chars > MAX_HEADER_CHARS) throw invalid('headers', `holds more than ${MAX_HEADER_CHARS} characters`);
	return headers;
}

/** Gives the name of the header that it adds. */
function addAuth(headers: Record<string, string>, auth: unknown): string {
	try {
		const [name, value] = authHeader(auth);
		if (Object.hasOwn(headers, name)) throw new AuthError(undefined, `sets ${name}, which headers sets too`);
		if (value.length > MAX_HEADER_CHARS)
			throw new AuthError(undefined, `holds more than ${MAX_HEADER_CHARS} characters`);
		headers[name] = value;
		return name;
	} catch (error) {
		throw error instanceof AuthError ? invalid(error.field ? `auth.${error.field}` : 'auth', error.message) : error;
	}
}

function serialize(json: unknown): string | undefined {
	try {
		return JSON.stringify(json);
	} catch {
		return undefined;
	}
}

function parseBody(
	{ body, json }: Record<string, unknown>,
	method: string,
	headers: Record<string, string>,
	forModel: boolean
): string | undefined {
	const hasBody = given(body) && body !== '';
	if (!hasBody && !given(json)) return undefined;
	if (hasBody && given(json)) throw invalid('json', 'cannot be given together with body');
	const field = hasBody ? 'body' : 'json';
	if (isSafeMethod(method)) throw invalid(field, `cannot be sent with ${method}`);
	const text = hasBody ? body : forModel && isEncoded(json) ? json.trim() : serialize(json);
	if (typeof text !== 'string')
		throw invalid(field, hasBody ? 'must be a string; an object goes in json' : 'must be plain data');
	if (Buffer.byteLength(text) > MAX_BODY_BYTES) throw invalid(field, `is over ${MAX_BODY_BYTES} bytes`);
	headers['content-type'] ??= hasBody ? 'text/plain;charset=UTF-8' : 'application/json';
	return text;
}

/** The limits of a call that names none. */
export function defaultLimits({ maxBytes, timeoutMs }: Policy): Pick<FetchArguments, 'maxBytes' | 'timeoutMs'> {
	return { maxBytes: Math.min(DEFAULT_MAX_BYTES, maxBytes), timeoutMs: Math.min(DEFAULT_TIMEOUT_MS, timeoutMs) };
}

/** Validates the tool's arguments. Each error names its field, and none repeats a value. */
export function parseArguments(policy: Policy, written: unknown, ctx: CallContext = {}): FetchArguments {
	if (!isRecord(written)) throw invalid('arguments', 'must be an object with a url');
	refuseUnknownFields(written, ARGUMENT_NAMES);
	const forModel = ctx.forModel === true;
	const args = tidyArguments(written, forModel);
	const { url, target } = parseDestination(policy.toolName, args.url);
	const method = parseMethod(args.method);
	if (given(args.headers) && !isRecord(args.headers))
		throw invalid('headers', 'must be an object of names and strings');
	const headers = isRecord(args.headers) ? parseHeaders(Object.entries(args.headers)) : {};
	const authHeader = given(args.auth) ? addAuth(headers, args.auth) : undefined;
	const forProxy = Object.keys(headers).find((name) => FOR_PROXY.test(name));
	if (forProxy)
		throw invalid(forProxy === authHeader ? 'auth.name' : `headers.${forProxy}`, 'is for a proxy and cannot be given');
	const limits = defaultLimits(policy);
	return {
		url,
		target,
		method,
		headers,
		authHeader,
		body: parseBody(args, method, headers, forModel),
		format: parseFormat(args.format, forModel),
		find: parseFind(args.find),
		maxBytes: parseInteger('maxBytes', args.maxBytes, 1, policy.maxBytes, limits.maxBytes),
		timeoutMs: parseInteger('timeoutMs', args.timeoutMs, 1, policy.timeoutMs, limits.timeoutMs),
		offset: parseInteger('offset', args.offset, 0, Infinity, 0),
		maxChars: parseInteger('maxChars', args.maxChars, 1, Infinity, Infinity),
	};
}
