import { isSafeMethod, methodNamed, METHODS } from '../config/options.ts';
import { spellingAdvice } from '../config/spelling.ts';
import type { Policy } from '../gate/policy/policy.ts';
import { defaultLimits, MAX_HEADER_CHARS, parseHeaders, type LimitedRequest, type Limits } from '../gate/request.ts';
import { AuthError, authHeader } from '../gate/secrets/headerSyntax.ts';
import { parseDestination } from '../gate/policy/url.ts';
import { HttpFetchError, invalid } from '../httpFetchError.ts';
import { MAX_FIND_CHARS } from '../reading/find/search.ts';
import { checkSelect } from '../reading/json/checkSelect.ts';
import type { View } from '../reading/response.ts';
import { FORMATS, type Format } from '../reading/types.ts';
import { oneLine, shorten } from '../text.ts';
import { isRecord } from '../values.ts';
import type { CallContext } from './context.ts';
import { isEncoded, tidyArguments } from './looseArguments.ts';

export const ARGUMENT_NAMES = [
	'url',
	'ref',
	'method',
	'headers',
	'body',
	'json',
	'auth',
	'timeoutMs',
	'maxBytes',
	'format',
	'select',
	'find',
	'offset',
	'maxChars',
] as const;

const MAX_BODY_BYTES = 10_000_000;
/** Without it, one long page would fill a model's context. */
const MODEL_RESULT_BYTES = 65_536;
const FOR_PROXY = /^proxy[-_.]authorization$/;

/** Either `request` or `ref` is set. */
export interface FetchArguments {
	request?: LimitedRequest;
	ref?: string;
	view: View;
	/** Where the call names it. */
	maxBytes?: number;
	timeoutMs: number;
	/** Whether the response is cached under its ref. */
	keep: boolean;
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

function parseSelect(value: unknown): string | undefined {
	if (value === undefined) return undefined;
	if (typeof value !== 'string') throw invalid('select', 'must be a JMESPath expression, as text');
	const fault = checkSelect(value);
	if (fault) throw invalid('select', fault);
	return value;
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

function parseRequest(
	policy: Policy,
	args: Record<string, unknown>,
	{ maxBytes, timeoutMs }: Limits,
	forModel: boolean
): LimitedRequest {
	const { url, target } = parseDestination(policy.toolName, args.url);
	const method = parseMethod(args.method);
	if (given(args.headers) && !isRecord(args.headers))
		throw invalid('headers', 'must be an object of names and strings');
	const headers = isRecord(args.headers) ? parseHeaders(Object.entries(args.headers)) : {};
	const authHeader = given(args.auth) ? addAuth(headers, args.auth) : undefined;
	const forProxy = Object.keys(headers).find((name) => FOR_PROXY.test(name));
	if (forProxy)
		throw invalid(forProxy === authHeader ? 'auth.name' : `headers.${forProxy}`, 'is for a proxy and cannot be given');
	const body = parseBody(args, method, headers, forModel);
	return {
		url,
		target,
		method,
		headers,
		authHeader,
		body,
		retries: forModel ? policy.retries : 0,
		maxBytes,
		timeoutMs,
	};
}

/** A model may fill in every field, so the default method passes. */
function parseRef(args: Record<string, unknown>): string {
	if (typeof args.ref !== 'string') throw invalid('ref', 'must be the ref of an earlier result');
	const sending = ['url', 'headers', 'body', 'json', 'auth'].find((name) => given(args[name]));
	const field = sending ?? (parseMethod(args.method) !== 'GET' && 'method');
	if (field) throw invalid(field, 'cannot be given together with ref, which reads a cached response and sends nothing');
	return args.ref;
}

/** Validates the tool's arguments. Each error names its field, and only that of `select` repeats any of a value. */
export function parseArguments(policy: Policy, written: unknown, ctx: CallContext = {}): FetchArguments {
	if (!isRecord(written)) throw invalid('arguments', 'must be an object with a url');
	refuseUnknownFields(written, ARGUMENT_NAMES);
	const forModel = ctx.forModel === true;
	const args = tidyArguments(written, forModel);
	const defaults = defaultLimits(policy);
	const maxBytes = parseInteger('maxBytes', args.maxBytes, 1, policy.maxBytes, defaults.maxBytes);
	const timeoutMs = parseInteger('timeoutMs', args.timeoutMs, 1, policy.timeoutMs, defaults.timeoutMs);
	const ref = given(args.ref) ? parseRef(args) : undefined;
	const request = ref === undefined ? parseRequest(policy, args, { maxBytes, timeoutMs }, forModel) : undefined;
	const view = {
		format: parseFormat(args.format, forModel),
		select: parseSelect(args.select),
		find: parseFind(args.find),
		offset: parseInteger('offset', args.offset, 0, Infinity, 0),
		maxChars: parseInteger('maxChars', args.maxChars, 1, Infinity, Infinity),
		maxResultBytes: ctx.maxResultBytes ?? (forModel ? MODEL_RESULT_BYTES : undefined),
		forModel,
	};
	return { request, ref, view, maxBytes: given(args.maxBytes) ? maxBytes : undefined, timeoutMs, keep: true };
}

/** Undefined for arguments that are not valid. */
export function tryArguments(policy: Policy, written: unknown, ctx: CallContext): FetchArguments | undefined {
	try {
		return parseArguments(policy, written, ctx);
	} catch (error) {
		if (error instanceof HttpFetchError) return undefined;
		throw error;
	}
}
