import { guardedFetchDialling, type GuardedFetchOptions } from '../../utility/fetch/guardedFetch.ts';
import type { Dial } from '../../utility/gate/net/dial.ts';
import { jsonBytes } from '../../utility/reading/paging.ts';
import { PACKAGE_NAME, VERSION } from '../../utility/version.ts';
import type { Api, JsonObject } from './apis/api.ts';
import { AwsSigner } from './aws.ts';
import { NoReply, ClientError, ServerError } from './errors.ts';
import { eventsOf } from './events.ts';
import { bounded } from './nesting.ts';
import type { ModelSettings } from './settings.ts';

export interface ModelConnection {
	/** Gives the parsed answer, in one form whether or not it was streamed. */
	send(body: JsonObject, stream: boolean, signal: AbortSignal): Promise<unknown>;
	/** AWS's credentials, which can change while Harper runs. */
	secrets(): readonly string[];
}

/** `agent.modelProxy`, and the variables that it may name. */
export type Route = Pick<GuardedFetchOptions, 'proxy' | 'variables'>;

const MAX_REPLY_BYTES = 16 * 1024 * 1024;
/** A stream spends some 250 bytes on each token. */
const MAX_STREAM_BYTES = 50_000_000;

function checkSize(bytes: number): void {
	if (bytes > MAX_REPLY_BYTES) throw new ClientError(`its reply is over ${MAX_REPLY_BYTES} bytes`);
}

function headersOf({ api, apiKey = '', headers }: ModelSettings): Record<string, string> {
	const key: Record<string, string> =
		api === 'anthropic' ? { 'x-api-key': apiKey } : { authorization: `Bearer ${apiKey}` };
	return {
		'user-agent': `${PACKAGE_NAME}/${VERSION}`,
		'content-type': 'application/json',
		...(api === 'anthropic' && { 'anthropic-version': '2023-06-01' }),
		...(apiKey && key),
		...headers,
	};
}

/** An error, or a page at a wrong address, need not be JSON. */
async function bodyOf(response: Response): Promise<unknown> {
	const text = await response.text();
	checkSize(Buffer.byteLength(text));
	try {
		return JSON.parse(bounded(text));
	} catch {
		if (response.ok && response.headers.get('content-type')?.includes('json')) throw new NoReply('JSON');
		return text;
	}
}

/** Every model call leaves here. It reaches the entry's host and port only, under the checks of every mode. */
export function connect(settings: ModelSettings & Route, api: Api, dial?: Dial): ModelConnection {
	const { model, baseUrl, aws, proxy, variables } = settings;
	const allow = [`${baseUrl.hostname}:${baseUrl.port || (baseUrl.protocol === 'https:' ? 443 : 80)}`];
	const fetch = guardedFetchDialling(
		{ toolName: 'the model call', allow, publicOnly: false, maxBytes: MAX_STREAM_BYTES, proxy, variables },
		dial
	);
	const base = baseUrl.origin + baseUrl.pathname.replace(/\/+$/, '');
	const signer = aws && new AwsSigner(aws);

	return {
		secrets: () => signer?.secrets ?? [],
		async send(fields, stream, signal) {
			const [url, body] = [base + api.path(model, stream), JSON.stringify(fields)];
			const ownHeaders = { accept: stream ? '*/*' : 'application/json', ...headersOf(settings) };
			const headers = signer ? await signer.headers(url, ownHeaders, body) : ownHeaders;
			const response = await fetch(url, { method: 'POST', headers, body, signal });
			if (!response.ok) throw new ServerError(response.status, await bodyOf(response), response.headers);
			const events = eventsOf(response);
			if (!events) return bodyOf(response);
			const answer = await api.assemble(events);
			// As a lost connection is, it is tried again. Half a reply must never pass for a whole one.
			if (answer === undefined) throw new ServerError(undefined, { code: 502, message: 'its reply broke off' });
			checkSize(jsonBytes(answer));
			return answer;
		},
	};
}
