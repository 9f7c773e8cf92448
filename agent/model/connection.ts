import { guardedFetchDialling, type GuardedFetchOptions } from '../../utility/fetch/guardedFetch.ts';
import type { Dial } from '../../utility/gate/net/dial.ts';
import { PACKAGE_NAME, VERSION } from '../../utility/version.ts';
import type { Body } from './apis/api.ts';
import { signedHeaders } from './aws.ts';
import { NoReply, ServerError } from './errors.ts';
import { bounded } from './nesting.ts';
import type { ModelSettings } from './settings.ts';

/** Gives the parsed body of the response. */
export type Send = (body: Body, signal: AbortSignal) => Promise<unknown>;

/** `agent.modelProxy`, and the variables that it may name. */
export type Route = Pick<GuardedFetchOptions, 'proxy' | 'variables'>;

const MAX_REPLY_BYTES = 16 * 1024 * 1024;

function headersOf({ api, apiKey = '', headers }: ModelSettings): Record<string, string> {
	const key: Record<string, string> =
		api === 'anthropic' ? { 'x-api-key': apiKey } : { authorization: `Bearer ${apiKey}` };
	return {
		'user-agent': `${PACKAGE_NAME}/${VERSION}`,
		'content-type': 'application/json',
		accept: 'application/json',
		...(api === 'anthropic' && { 'anthropic-version': '2023-06-01' }),
		...(apiKey && key),
		...headers,
	};
}

/** An error, or a page at a wrong address, need not be JSON. */
async function bodyOf(response: Response): Promise<unknown> {
	const text = await response.text();
	try {
		return JSON.parse(bounded(text));
	} catch {
		if (response.ok && response.headers.get('content-type')?.includes('json')) throw new NoReply('JSON');
		return text;
	}
}

/** Every model call leaves here. It reaches the entry's host and port only, under the checks of every mode. */
export function connect(settings: ModelSettings & Route, path: string, dial?: Dial): Send {
	const { baseUrl, aws, proxy, variables } = settings;
	const allow = [`${baseUrl.hostname}:${baseUrl.port || (baseUrl.protocol === 'https:' ? 443 : 80)}`];
	const fetch = guardedFetchDialling(
		{ toolName: 'the model call', allow, publicOnly: false, maxBytes: MAX_REPLY_BYTES, proxy, variables },
		dial
	);
	const url = baseUrl.origin + baseUrl.pathname.replace(/\/+$/, '') + path;
	const ownHeaders = headersOf(settings);

	return async (fields, signal) => {
		const body = JSON.stringify(fields);
		const headers = aws ? await signedHeaders(aws, url, ownHeaders, body) : ownHeaders;
		const response = await fetch(url, { method: 'POST', headers, body, signal });
		const answer = await bodyOf(response);
		if (!response.ok) throw new ServerError(response.status, answer, response.headers);
		return answer;
	};
}
