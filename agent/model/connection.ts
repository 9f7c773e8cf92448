import { APIConnectionError, APIError, OpenAI, type ClientOptions } from 'openai';
import { guardedFetchDialling, type GuardedFetchOptions } from '../../utility/fetch/guardedFetch.ts';
import type { Dial } from '../../utility/gate/net/dial.ts';
import { PACKAGE_NAME, VERSION } from '../../utility/version.ts';
import { ServerError } from './serverError.ts';
import type { ModelSettings } from './settings.ts';

/** Gives the parsed body of the response. */
export type Send = (body: object, signal: AbortSignal) => Promise<unknown>;

/** `agent.modelProxy`, and the variables that it may name. */
export type Route = Pick<GuardedFetchOptions, 'proxy' | 'variables'>;

const MAX_REPLY_BYTES = 16 * 1024 * 1024;

/** The package keeps only the `error` field of a body, which not every server has. */
class Client extends OpenAI {
	protected override makeStatusError(
		status: number,
		body: object,
		text: string | undefined,
		headers: Headers
	): APIError {
		return new APIError(status, { body: body ?? text }, undefined, headers);
	}
}

/** The package reads `OPENAI_` variables when a client is made, for any server, and no option stops all of that. */
function withoutVariables(options: ClientOptions): Client {
	const { env } = process;
	process.env = {};
	try {
		return new Client(options);
	} finally {
		process.env = env;
	}
}

/** Sends to one server, with retries. It reaches that host and port only, under the checks of every mode. */
export function connect(settings: ModelSettings & Route, dial?: Dial): Send {
	const { baseUrl, apiKey, headers, requestTimeoutMs, proxy, variables } = settings;
	const allow = [`${baseUrl.hostname}:${baseUrl.port || (baseUrl.protocol === 'https:' ? 443 : 80)}`];
	const fetch = guardedFetchDialling(
		{ toolName: 'the model call', allow, publicOnly: false, maxBytes: MAX_REPLY_BYTES, proxy, variables },
		dial
	);
	const client = withoutVariables({
		async fetch(url, init) {
			const response = await fetch(url, init);
			// Waiting past the deadline would only trade the server's words for a timeout.
			const waitMs = Number(response.headers.get('retry-after')) * 1000;
			if (waitMs >= requestTimeoutMs) response.headers.set('x-should-retry', 'false');
			return response;
		},
		baseURL: baseUrl.href,
		// The client insists on a key, and a local server needs none.
		apiKey: apiKey || 'none',
		defaultHeaders: { 'user-agent': `${PACKAGE_NAME}/${VERSION}`, ...(!apiKey && { authorization: null }), ...headers },
		timeout: requestTimeoutMs,
		logLevel: 'off',
	});

	return async (body, signal) => {
		try {
			return await client.post('/chat/completions', { body, signal });
		} catch (error) {
			if (error instanceof APIConnectionError) throw error.cause ?? error;
			throw error instanceof APIError && error.status ? new ServerError(error.status, error.error.body) : error;
		}
	};
}
