import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { canIsolate, isolated } from '../dns/isolated.ts';
import type { NameTimes } from '../dns/timeNames.ts';
import { ServerProcess } from '../serverProcess.ts';
import { compare } from './compare.ts';
import { callTool, guardedTool } from './guardedTool.ts';
import { nativeFetch, throughProxyAgent, type Client } from './peers.ts';
import { atMost, duration, type Finding } from './report.ts';
import { offerOverTls } from './site.ts';
import { SMALL_BODY, throughputOf, UNDER_LOAD, verified } from './transportRows.ts';

async function overTls(): Promise<(client: Client) => () => Promise<void>> {
	const resource = await offerOverTls(SMALL_BODY);
	return (client) => verified(client, resource, SMALL_BODY);
}

export async function* allChecks(): AsyncGenerator<Finding> {
	let [calls, finishedRecords] = [0, 0];
	const tool = guardedTool(
		[],
		{
			credentials: [{ host: 'localhost', type: 'bearer', token: 'Zk3vQ8rT1xLw9bN5mHy2cJ7dPa4sEu6g' }],
			rules: [{ host: 'localhost', paths: ['/issues/**', '/*'], methods: ['GET'] }],
			dataGuard: { sendTo: ['localhost'] },
			maxSessionCalls: 1_000_000,
			maxHostCallsPerMinute: 1_000_000,
		},
		() => async (record) => {
			if (record.hops[0]?.status === 200) finishedRecords++;
		}
	);
	const counted: Client = (url) => {
		calls++;
		return callTool(tool, url);
	};
	const get = await overTls();
	const times = await compare({ tool: get(counted), fetch: get(nativeFetch) }, UNDER_LOAD);
	if (finishedRecords !== calls) throw new Error(`${calls} calls left ${finishedRecords} records`);
	yield throughputOf('TLS and every check, beside native fetch', times.tool, times.fetch);
}

export async function* proxy(): AsyncGenerator<Finding> {
	const port = await new ServerProcess<string, number>(new URL('proxyServer.js', import.meta.url)).ask('port');
	const url = `http://127.0.0.1:${port}`;
	const tool = guardedTool([], { proxy: { url } });
	const get = await overTls();
	const times = await compare(
		{ tool: get((target) => callTool(tool, target)), peer: get(throughProxyAgent(url)) },
		{ ...UNDER_LOAD, calls: 1000 }
	);
	yield throughputOf('through a proxy, beside ProxyAgent', times.tool, times.peer);
}

export async function* dns(): AsyncGenerator<Finding> {
	if (!canIsolate()) return console.error('dns: left out, as it needs Linux with unshare, ip and user namespaces');
	const program = fileURLToPath(new URL('../dns/timeNames.js', import.meta.url));
	const { stdout } = await promisify(execFile)(...isolated(process.execPath, program));
	const { one, forty, besideStalled } = JSON.parse(stdout) as NameTimes;
	for (const [work, time, limit] of [
		['40 new names at once, beside one', forty, 4],
		['A new name while eight stall, beside none', besideStalled, 1.2],
	] as const) {
		const measured = `${duration(time)} and ${duration(one)}`;
		yield { work, measured, figure: time / one, unit: '×', target: atMost(limit) };
	}
}
