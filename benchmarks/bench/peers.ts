import { get } from 'node:http';
import { RequestFilteringHttpAgent } from 'request-filtering-agent';
import { Agent, ProxyAgent, request } from 'undici';

export type Client = (url: string) => Promise<{ status: number | undefined; body: string }>;

export const nativeFetch: Client = async (url) => {
	const response = await fetch(url);
	return { status: response.status, body: await response.text() };
};

const filteringAgent = new RequestFilteringHttpAgent({ keepAlive: true, allowIPAddressList: ['127.0.0.1', '::1'] });

export const filteredHttp: Client = (url) =>
	new Promise((resolve, reject) => {
		get(url, { agent: filteringAgent }, (response) => {
			const chunks: Buffer[] = [];
			response.on('data', (chunk: Buffer) => chunks.push(chunk));
			response.on('end', () => resolve({ status: response.statusCode, body: Buffer.concat(chunks).toString() }));
			response.on('error', reject);
		}).on('error', reject);
	});

export function throughProxyAgent(proxyUrl: string): Client {
	const dispatcher = new ProxyAgent(proxyUrl);
	return async (url) => {
		const { statusCode, body } = await request(url, { dispatcher });
		return { status: statusCode, body: await body.text() };
	};
}

const bareAgent = new Agent();

export const bareDispatch: Client = (url) =>
	new Promise((resolve, reject) => {
		const { origin, pathname, search } = new URL(url);
		const chunks: Buffer[] = [];
		let status: number | undefined;
		bareAgent.dispatch(
			{ origin, path: pathname + search, method: 'GET' },
			{
				onRequestStart: () => {},
				onResponseStart: (_controller, statusCode) => (status = statusCode),
				onResponseData: (_controller, chunk) => chunks.push(chunk),
				onResponseEnd: () => resolve({ status, body: Buffer.concat(chunks).toString() }),
				onResponseError: (_controller, error) => reject(error),
			}
		);
	});
