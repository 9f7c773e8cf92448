import type { HttpFetchOptions } from '../config/options.ts';
import { Interruption } from '../deadline.ts';
import type { Call } from '../gate/call.ts';
import { Gate } from '../gate/gate.ts';
import type { Dial } from '../gate/net/dial.ts';
import type { Exchange } from '../gate/net/exchange.ts';
import type { Resolve } from '../gate/net/lookup.ts';
import type { SecretSources } from '../gate/policy/policy.ts';
import { resolveOptions } from '../gate/policy/resolveConfig.ts';
import { parseHeaders, type GateRequest } from '../gate/request.ts';
import { parseDestination } from '../gate/policy/url.ts';
import { invalid } from '../httpFetchError.ts';
import { webResponse } from './webResponse.ts';

export interface GuardedFetchOptions extends HttpFetchOptions, Pick<SecretSources, 'variables'> {
	resolve?: Resolve;
	/** Who is refused, in messages. */
	toolName?: string;
	/** For `dataGuard`: whether something confidential has been read. Without it, that is assumed. */
	confidential?: boolean | (() => boolean);
}

type Input = string | URL | Request;
export type GuardedFetch = (input: Input, init?: RequestInit) => Promise<Response>;

const DEFAULT_MAX_REDIRECTS = 5;
/** Clients written for fetch set these, and the transport works them out itself. */
const RECOMPUTED = new Set(['content-length', 'connection']);
/** A Request's signal follows its source only while the Request lives, so each call keeps its arguments alive. */
const signalOwners = new WeakMap<Call, unknown>();

function normalize(input: Input, init: RequestInit | undefined): Request {
	try {
		// The deadline listens to the signal, so the Request need not. Spreading a Request would lose its fields.
		return new Request(input, init instanceof Request ? init : { ...init, signal: null });
	} catch (error) {
		// The constructor quotes a header value that it rejects.
		const words = error instanceof Error ? error.message.replace(/".*"/s, 'a header') : 'unknown';
		throw invalid('init', `is not a valid request: ${words}`);
	}
}

async function outgoing(
	{ policy }: Gate,
	call: Call,
	input: Input,
	init: RequestInit | undefined
): Promise<GateRequest> {
	const destination = parseDestination(policy.toolName, input instanceof Request ? input.url : String(input));
	const request = normalize(input, init);
	if (request.integrity) throw invalid('init.integrity', 'is not supported; check the body once it is read');
	const headers = parseHeaders([...request.headers].filter(([name]) => !RECOMPUTED.has(name)));
	// Held whole, because a 307 sends it again.
	const body = request.body ? Buffer.from(await call.deadline.race(() => request.arrayBuffer())) : undefined;
	const { method, redirect } = request;
	return { ...destination, method: method.toUpperCase(), headers, body, redirect, dropsCookies: true };
}

/** `createGuardedFetch`, with the seam through which tests record connections instead of making them. */
export function guardedFetchDialling(
	{ resolve, toolName, variables, confidential, ...given }: GuardedFetchOptions,
	dial?: Dial
): GuardedFetch {
	const { publicOnly = true, maxRedirects = DEFAULT_MAX_REDIRECTS } = given;
	const options = resolveOptions({ ...given, publicOnly, maxRedirects }, { variables });
	const gate = new Gate(options, { resolve, toolName, dial, variables, settingPrefix: '' });

	return async (input, init) => {
		const signal = init?.signal === undefined && input instanceof Request ? input.signal : init?.signal;
		const call = gate.open({
			confidential: typeof confidential === 'function' ? confidential() : confidential,
			signal: signal ?? undefined,
		});
		call.startClock(options.timeoutMs);
		if (signal) signalOwners.set(call, [input, init]);
		const done = (): void => call.close();
		// As fetch does, an abort rejects with the signal's own reason.
		const fail = (error: unknown): unknown =>
			error instanceof Interruption && error.timeoutMs === undefined ? error.cause : gate.fail(call, error);

		let exchange: Exchange | undefined;
		try {
			const request = await outgoing(gate, call, input, init);
			exchange = await gate.stream(call, request);
			return webResponse(exchange, exchange.permit.request !== request, {
				maxBytes: options.maxBytes ?? Infinity,
				done,
				fail,
			});
		} catch (error) {
			exchange?.release();
			done();
			throw fail(error);
		}
	};
}

/**
 * The tool's gate behind the signature of `fetch`. By default it reaches public addresses only, follows five
 * redirects, and has no deadline and no size cap. Make one and keep it, because it holds the connection pool.
 *
 * @example
 * const client = new OpenAI({ fetch: createGuardedFetch({ allow: ['api.openai.com'] }) });
 */
export function createGuardedFetch(options: GuardedFetchOptions = {}): GuardedFetch {
	return guardedFetchDialling(options);
}
