import { getEventListeners } from 'node:events';
import { MAX_RESPONSES } from '../../utility/fetch/responseCache.ts';
import { inLanes } from '../lanes.ts';
import { Random } from '../random.ts';
import { ServerProcess } from '../serverProcess.ts';
import { Caller, soakTool, UNSETTLED } from './caller.ts';
import { Resources, retainedBytes, type Kind } from './resources.ts';
import { SCENARIOS } from './scenarios.ts';
import { Tally } from './tally.ts';

export interface Check {
	name: string;
	figure: number;
	most: number;
	details?: string[];
}

export interface SoakReport {
	seconds: number;
	endings: Tally;
	worstOverdueMs: number;
	checks: Check[];
}

export const AT_ONCE = 64;
const KINDS: readonly Kind[] = ['sockets', 'timers', 'workers'];
/** Past the idle time of a connection and of a worker, and short of the deadline of a call that went well. */
const DRAIN_MS = 15_000;
/** Room for code that is compiled after the warm-up. Over 100,000 calls it is 30 bytes a call. */
const MOST_GROWTH_KB = 3000;
const MOST_DETAILS = 10;

function counted(name: string, tally: Tally): Check {
	return { name, figure: tally.total, most: 0, details: tally.lines(MOST_DETAILS) };
}

export async function runSoak(calls: number, seed: number, collect: () => void): Promise<SoakReport> {
	const port = await new ServerProcess<'port', number>(new URL('server.js', import.meta.url)).ask('port');
	const [endings, unsettled, unexpected, uncaught] = [new Tally(), new Tally(), new Tally(), new Tally()];
	for (const event of ['uncaughtException', 'unhandledRejection', 'warning']) {
		process.on(event, (error: unknown) =>
			uncaught.add(`${event}: ${error instanceof Error ? error.stack : String(error)}`)
		);
	}

	const resources = new Resources();
	const random = new Random(seed);
	const tool = soakTool();
	const callers = Array.from({ length: AT_ONCE }, () => new Caller(tool, port, random));
	// Dealt like cards, so that even a short run meets every scenario.
	const deck = SCENARIOS.flatMap((scenario) => Array.from({ length: scenario.weight }, () => scenario));
	let undealt: typeof deck = [];
	let nextId = 0;
	let worstOverdueMs = 0;

	async function callOnce(lane: number): Promise<string> {
		if (undealt.length === 0) undealt = [...deck];
		const scenario = undealt.splice(random.below(undealt.length), 1)[0]!;
		const { ending, expected, overdueMs } = await callers[lane]!.call(scenario, String(nextId++));
		worstOverdueMs = Math.max(worstOverdueMs, overdueMs);
		if (ending === UNSETTLED) unsettled.add(scenario.reply);
		else if (!expected) unexpected.add(`${scenario.reply}: ${ending}, not ${scenario.endings.join(' or ')}`);
		return ending;
	}

	/** Kept responses are no leak, so each count of memory starts with the store full of small ones. */
	const displaceKept = (): Promise<void> =>
		inLanes(MAX_RESPONSES, AT_ONCE, async (_, lane) => callers[lane]!.call(SCENARIOS[0]!, String(nextId++)));

	// The warm-up loads and compiles what the calls need, which is no leak. Its calls are judged like the rest.
	await inLanes(Math.max(deck.length, calls / 20), AT_ONCE, (_, lane) => callOnce(lane));
	await displaceKept();
	await resources.drain(['sockets'], DRAIN_MS);
	const bytesBefore = await retainedBytes(collect);

	const start = performance.now();
	await inLanes(calls, AT_ONCE, async (_, lane) => endings.add(await callOnce(lane)));
	const seconds = (performance.now() - start) / 1000;
	await displaceKept();
	const left = await resources.drain(KINDS, DRAIN_MS);
	const growth = Math.round(((await retainedBytes(collect)) - bytesBefore) / 1000);
	// Reading the callers this late also keeps the tool, and whatever it holds, from being collected above.
	const listeners = callers.flatMap(({ signal }) => getEventListeners(signal, 'abort'));

	const checks: Check[] = [
		counted('calls that outlived their deadline or abort', unsettled),
		counted('calls with a wrong result or error', unexpected),
		counted('uncaught errors and warnings', uncaught),
		...KINDS.map((kind) => ({ name: `${kind} left`, figure: left.filter((each) => each === kind).length, most: 0 })),
		{ name: 'abort listeners left', figure: listeners.length, most: 0 },
		{ name: 'KB of heap and buffers gained', figure: growth, most: MOST_GROWTH_KB },
	];
	return { seconds, endings, worstOverdueMs, checks };
}
