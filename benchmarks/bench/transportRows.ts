import { gzipSync } from 'node:zlib';
import { prose } from '../prose.ts';
import { compare, type Plan } from './compare.ts';
import { callTool, guardedTool } from './guardedTool.ts';
import { filteredHttp, nativeFetch, type Client } from './peers.ts';
import { atLeast, atMost, duration, over, rounded, under, type Finding, type Target } from './report.ts';
import { offer, offerText, type Resource } from './site.ts';

export const SMALL_BODY = prose(1024);
const tool = guardedTool();
const toolClient: Client = (url) => callTool(tool, url);

export function verified(client: Client, resource: Resource, expected: string): () => Promise<void> {
	return async () => {
		const { status, body } = await client(resource());
		if (status !== 200 || body !== expected) throw new Error(`wrong reply: ${status}, ${body.length} characters`);
	};
}

export const UNDER_LOAD: Plan = { rounds: 30, warmUpRounds: 10, calls: 1500, atOnce: 32 };

export function throughputOf(work: string, toolTime: number, peerTime: number, target?: Target): Finding {
	const measured = `${rounded(1000 / toolTime)} and ${rounded(1000 / peerTime)} calls/s`;
	return { work: `Throughput, ${work}`, measured, figure: peerTime / toolTime, unit: '×', target };
}

export async function* throughput(): AsyncGenerator<Finding> {
	const resource = await offerText(SMALL_BODY);
	const get = (client: Client): (() => Promise<void>) => verified(client, resource, SMALL_BODY);
	const times = await compare(
		{ tool: get(toolClient), fetch: get(nativeFetch), filtered: get(filteredHttp) },
		UNDER_LOAD
	);
	yield throughputOf('beside native fetch', times.tool, times.fetch, atLeast(3));
	yield throughputOf('beside request-filtering-agent', times.tool, times.filtered, over(1));
}

async function besideFetch(
	work: string,
	resource: Resource,
	body: string,
	calls: number,
	limit: number
): Promise<Finding> {
	const times = await compare(
		{ tool: verified(toolClient, resource, body), fetch: verified(nativeFetch, resource, body) },
		{ rounds: 20, warmUpRounds: 8, calls }
	);
	return {
		work: `Latency, ${work}, beside native fetch`,
		measured: `${duration(times.tool)} and ${duration(times.fetch)}`,
		figure: times.tool / times.fetch,
		unit: '×',
		target: atMost(limit),
	};
}

export async function* latency(): AsyncGenerator<Finding> {
	let resource = await offerText(SMALL_BODY);
	yield besideFetch('1 KB', resource, SMALL_BODY, 250, 0.7);

	for (let hop = 0; hop < 3; hop++) resource = await offer('', { location: new URL(resource()).pathname }, 302);
	yield besideFetch('three redirects', resource, SMALL_BODY, 50, 0.7);

	const body = prose(200 * 1024);
	yield besideFetch('200 KB gzip', await offerText(gzipSync(body), { 'content-encoding': 'gzip' }), body, 25, 0.7);
}

export async function* largeBody(): AsyncGenerator<Finding> {
	const body = prose(2 * 1024 * 1024);
	yield besideFetch('2 MB', await offerText(body), body, 8, 1);
}

export async function* allowList(): AsyncGenerator<Finding> {
	const entries = Array.from({ length: 9999 }, (_, index) => {
		const host = `host-${index}.localhost`;
		return [host, `*.${host}`, `${host}:8443`][index % 3]!;
	});
	const longTool = guardedTool(entries);
	const resource = await offerText(SMALL_BODY);
	const times = await compare(
		{
			long: verified((url) => callTool(longTool, url), resource, SMALL_BODY),
			short: verified(toolClient, resource, SMALL_BODY),
		},
		{ rounds: 60, warmUpRounds: 20, calls: 100 }
	);
	yield {
		work: 'Latency, 10,000 `allow` entries, beside one',
		measured: `${duration(times.long)} and ${duration(times.short)}`,
		figure: times.long / times.short,
		unit: '×',
		target: atMost(1.1),
	};
	yield {
		work: 'Characters in the description, 10,000 `allow` entries',
		measured: `${tool.def.description.length} with one entry`,
		figure: longTool.def.description.length,
		unit: '',
		target: under(2000),
	};
}
