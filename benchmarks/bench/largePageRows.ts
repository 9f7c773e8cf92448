import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { inLanes } from '../lanes.ts';
import { compare } from './compare.ts';
import { callTool, CAP_BYTES, guardedTool } from './guardedTool.ts';
import { atMost, duration, under, type Finding } from './report.ts';
import { HARDEST_TO_SCALE, LAST_WORD, ordinary, pageOf, PATHOLOGICAL } from './shapes.ts';
import { offerPage } from './site.ts';

const tool = guardedTool();

async function readerOf(html: string): Promise<() => Promise<void>> {
	const resource = await offerPage(html);
	return async () => {
		const { body } = await callTool(tool, resource());
		if (!body.includes(LAST_WORD)) throw new Error('a page was not read to its end');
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
		const smallTime = times.small / smallCalls;
		yield {
			work: `Time for ten times the size: ${shape.name}`,
			measured: `${duration(times.large)} and ${duration(smallTime)}`,
			figure: times.large / smallTime,
			unit: '×',
			target: atMost(12),
		};
	}
}

export async function* pressure(pages: readonly string[]): AsyncGenerator<Finding> {
	const bytes = 2 * 1024 * 1024;
	const shapes = [ordinary(pages, bytes), ...PATHOLOGICAL];
	let worst = { stall: 0, name: '' };
	for (const shape of shapes) {
		const read = await readerOf(pageOf(shape, bytes));
		const delay = monitorEventLoopDelay({ resolution: 1 });
		delay.enable();
		// The monitor records only what lies between two of its ticks.
		await sleep(5);
		await inLanes(8, 8, read);
		await sleep(5);
		delay.disable();
		if (delay.max / 1e6 > worst.stall) worst = { stall: delay.max / 1e6, name: shape.name };
	}
	const work = '2 MB pages, 8 at once';
	yield { work: `${work}: longest stall`, measured: worst.name, figure: worst.stall, unit: ' ms', target: atMost(50) };
	yield {
		work: `${work}: peak memory`,
		measured: `${shapes.length} shapes in one process`,
		figure: (process.resourceUsage().maxRSS * 1024) / 1e6,
		unit: ' MB',
		target: under(400),
	};
}
