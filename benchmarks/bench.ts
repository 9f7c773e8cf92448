// Compares the throughput of http_fetch with that of native fetch. A wrong reply fails the run; a slow one does not.
import { setMaxListeners } from 'node:events';
import { availableParallelism } from 'node:os';
import { buildHttpFetchTool } from '../agent/index.ts';
import { inLanes } from './lanes.ts';
import { prose } from './prose.ts';
import { ServerProcess } from './serverProcess.ts';

const [WARM_UP_ROUNDS, ROUNDS, CALLS, AT_ONCE] = [8, 21, 1500, 32];
const BODY = prose(1024);

const port = await new ServerProcess<string, number>(new URL('benchServer.js', import.meta.url)).ask(BODY);

// The policy has a rule for each step of the check to apply, and the tool is called as the agent calls it.
const tool = buildHttpFetchTool(
	{
		allow: ['localhost'],
		deny: ['*.denied.localhost', '127.1.0.0/16'],
		publicOnly: true,
		allowPrivate: ['localhost'],
		methods: ['GET', 'POST'],
		approve: ['POST'],
	},
	{ operationsPorts: [9925] }
)!;
const { signal } = new AbortController();
setMaxListeners(0, signal);

const clients = {
	http_fetch: async (url: string) => (await tool.handler({ url }, { sessionId: 'benchmark', signal })).body,
	'native fetch': async (url: string) => (await fetch(url)).text(),
};
const contenders = Object.entries(clients).map(([name, get]) => ({ name, get, rates: [] as number[] }));

let requests = 0;
for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
	// The order alternates, so that a change in the machine's load falls on both alike.
	for (const { name, get, rates } of round % 2 ? contenders : contenders.toReversed()) {
		const start = performance.now();
		await inLanes(CALLS, AT_ONCE, async () => {
			// Each URL is new, so that no client can answer from a cache.
			if ((await get(`http://localhost:${port}/?request=${requests++}`)) !== BODY) {
				throw new Error(`${name} gave a wrong reply`);
			}
		});
		if (round >= 0) rates.push((CALLS * 1000) / (performance.now() - start));
	}
}

console.log(`Node ${process.version}, ${availableParallelism()} cores. Medians of ${ROUNDS} rounds of ${CALLS} calls.`);
const [ours, native] = contenders.map(({ name, rates }) => {
	const median = rates.toSorted((a, b) => a - b)[ROUNDS >> 1]!;
	console.log(`${name}: ${Math.round(median)} calls/s`);
	return median;
});
// The server's channel would keep this process alive.
process.stdout.write(`Ratio: ${(ours! / native!).toFixed(2)} (the target is 2 or more)\n`, () => process.exit());
