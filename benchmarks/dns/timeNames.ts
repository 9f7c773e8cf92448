import { createServer } from 'node:http';
import { buildHttpFetchTool } from '../../agent/index.ts';
import { compare } from '../bench/compare.ts';
import { inLanes } from '../lanes.ts';
import { listen } from '../serverProcess.ts';
import { SEARCH_DOMAIN, serveNames } from './nameServer.ts';

/** Milliseconds for whole calls, each to a name that is new. */
export type NameTimes = Record<'one' | 'forty' | 'besideStalled', number>;

const PLAN = { rounds: 5, warmUpRounds: 1, calls: 1 };

await serveNames();
const server = createServer((_request, response) => response.end('ok'));
const port = await listen(server, '127.0.0.1');
const tool = buildHttpFetchTool({ allow: [`*.${SEARCH_DOMAIN}`] })!;
let names = 0;

async function call(prefix = 'new'): Promise<void> {
	const { body } = await tool.handler({ url: `http://${prefix}${names++}.${SEARCH_DOMAIN}:${port}/` });
	if (body !== 'ok') throw new Error('wrong reply');
}

const times = await compare({ one: () => call(), forty: () => inLanes(40, 40, () => call()) }, PLAN);
void inLanes(8, 8, () => call('stalled'));
const stalled = await compare({ besideStalled: () => call() }, PLAN);
process.stdout.write(JSON.stringify({ ...times, ...stalled } satisfies NameTimes), () => process.exit());
