import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HttpFetchTool } from '../../agent/index.ts';
import { inLanes } from '../lanes.ts';
import { drawn, pdfFile } from '../soak/pdfFile.ts';
import { compare } from './compare.ts';
import { callTool, CAP_BYTES, guardedTool } from './guardedTool.ts';
import { atMost, duration, under, type Finding } from './report.ts';
import { HARDEST_TO_SCALE, LAST_WORD, ordinary, pageOf, PATHOLOGICAL } from './shapes.ts';
import { offer, offerPage, offerText, type Resource } from './site.ts';

const PAGE_BYTES = 2 * 1024 * 1024;
/** With credentials, a page that a limit cuts also loses its last characters. */
const SPARE_TAIL = `<p>${'a'.repeat(200)}`;
const plainTool = guardedTool();

/** Sends a token to the server of that URL, so that every page is scrubbed. */
function signedInTool(url: string): HttpFetchTool {
	const { host } = new URL(url);
	return guardedTool([], { credentials: [{ host, type: 'bearer', token: 'tok_5c1f8a7e3b9d2046' }] });
}

async function readerOf(html: string, signedIn = false): Promise<() => Promise<void>> {
	const resource = await offerPage(signedIn ? html + SPARE_TAIL : html);
	const tool = signedIn ? signedInTool(resource()) : plainTool;
	return async () => {
		const { body } = await callTool(tool, resource());
		if (!body.includes(LAST_WORD)) throw new Error('a page was not read to its end');
	};
}

function tenfold(name: string, large: number, small: number): Finding {
	const measured = `${duration(large)} and ${duration(small)}`;
	return {
		work: `Time for ten times the size: ${name}`,
		measured,
		figure: large / small,
		unit: '×',
		target: atMost(12),
	};
}

export async function* scaling(pages: readonly string[]): AsyncGenerator<Finding> {
	const bytes = CAP_BYTES / 10;
	for (const shape of [ordinary(pages, bytes), ...HARDEST_TO_SCALE]) {
		const readSmall = await readerOf(pageOf(shape, bytes));
		const large = await readerOf(pageOf(shape, bytes, 10));
		// Both sides take about as long, so that garbage collection and the machine's changing speed fall on them alike.
		const smallCalls = 10;
		const small = (): Promise<void> => inLanes(smallCalls, 1, readSmall);
		await inLanes(3, 1, readSmall);
		const times = await compare({ small, large }, { rounds: 3, warmUpRounds: 0, calls: 1 });
		yield tenfold(shape.name, times.large, times.small / smallCalls);
	}
	yield* searching();
}

/** In milliseconds. */
async function longestStall(work: () => Promise<unknown>): Promise<number> {
	const delay = monitorEventLoopDelay({ resolution: 1 });
	delay.enable();
	// The monitor records only what lies between two of its ticks.
	await sleep(5);
	await work();
	await sleep(5);
	delay.disable();
	return delay.max / 1e6;
}

function* strain(work: string, stall: number, stalledBy: string, measured: string): Generator<Finding> {
	const megabytes = (process.resourceUsage().maxRSS * 1024) / 1e6;
	yield { work: `${work}: longest stall`, measured: stalledBy, figure: stall, unit: ' ms', target: atMost(50) };
	yield { work: `${work}: peak memory`, measured, figure: megabytes, unit: ' MB', target: under(400) };
}

export async function* pressure(pages: readonly string[], signedIn = false): AsyncGenerator<Finding> {
	const shapes = [ordinary(pages, PAGE_BYTES), ...PATHOLOGICAL];
	let worst = { stall: 0, name: '' };
	for (const shape of shapes) {
		const read = await readerOf(pageOf(shape, PAGE_BYTES), signedIn);
		const stall = await longestStall(() => inLanes(8, 8, read));
		if (stall > worst.stall) worst = { stall, name: shape.name };
	}
	const work = `2 MB pages, 8 at once${signedIn ? ', with credentials' : ''}`;
	yield* strain(work, worst.stall, worst.name, `${shapes.length} shapes in one process`);
}

export function pressureSignedIn(pages: readonly string[]): AsyncGenerator<Finding> {
	return pressure(pages, true);
}

/** Each conversation reads a first page as the agent's model does, which leaves the response kept. */
export async function* crowd(pages: readonly string[]): AsyncGenerator<Finding> {
	const resource = await offerPage(pageOf(ordinary(pages, PAGE_BYTES), PAGE_BYTES));
	const read = (index: number): Promise<unknown> =>
		plainTool.handler(
			{ url: resource(), timeoutMs: 120_000 },
			{ sessionId: String(index), forModel: true, maxResultBytes: 65_536 }
		);
	const stall = await longestStall(() => inLanes(200, 200, read));
	yield* strain('2 MB pages, 200 conversations at once', stall, 'ordinary pages', 'in one process');
}

/** Documents that are costly to search, each at a tenth or the whole of its size, with what to find in them. */
const SEARCHES: Record<string, [(tenths: number) => Promise<Resource>, string]> = {
	'find, near misses': [(tenths) => offerText('a'.repeat(tenths * 200_000)), `${'a'.repeat(250)}b${'a'.repeat(249)}`],
	'find, after many headings': [(tenths) => offerText(`${'# a\n'.repeat(tenths * 50_000)}${LAST_WORD}`), LAST_WORD],
	'find, in what main left out': [
		(tenths) => offerPage(`<nav>${'<a href=/a>word</a> '.repeat(tenths * 10_000)}</nav><main>${'word '.repeat(500)}`),
		LAST_WORD,
	],
	'find, in a PDF': [
		(tenths) => {
			const page = Array.from({ length: 30 }, (_, line) => drawn('word '.repeat(8), 72, 700 - line * 12)).join('');
			return offer(pdfFile(Array(tenths * 80).fill(page)), { 'content-type': 'application/pdf' });
		},
		LAST_WORD,
	],
};

export async function* searching(): AsyncGenerator<Finding> {
	let worst = { stall: 0, name: '' };
	for (const [name, [offered, find]] of Object.entries(SEARCHES)) {
		const [tenth, whole] = [await offered(1), await offered(10)];
		const search = async (resource: Resource): Promise<void> => {
			const { matches, truncated } = await plainTool.handler({ url: resource(), format: 'main', find });
			if (!matches || truncated) throw new Error('a document was not searched to its end');
		};
		const small = (): Promise<void> => inLanes(10, 1, () => search(tenth));
		const large = (): Promise<void> => search(whole);
		const stall = await longestStall(large);
		if (stall > worst.stall) worst = { stall, name };
		const times = await compare({ small, large }, { rounds: 3, warmUpRounds: 0, calls: 1 });
		yield tenfold(name, times.large, times.small / 10);
	}
	const work = 'Searching a large document: longest stall';
	yield { work, measured: worst.name, figure: worst.stall, unit: ' ms', target: atMost(50) };
}
