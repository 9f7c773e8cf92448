import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { Pool } from 'undici';
import { serveOnLoopback } from '../../examples/loopback.ts';
import { inLanes } from '../lanes.ts';
import { atMost, duration, rounded, type Finding } from './report.ts';
import { offerPage, offerText, type Resource } from './site.ts';

const MAIN = fileURLToPath(new URL('../../agent/cli/main.js', import.meta.url));
const PROBE = new URL('usageAtExit.js', import.meta.url).href;

interface Usage {
	cpuMs: number;
	megabytes: number;
}

/** Runs a command while `use` reads its lines, and gives what its whole life cost. */
async function usageOf(
	args: string[],
	env: Record<string, string>,
	use: (lines: AsyncIterable<string>, stop: () => void) => Promise<void>
): Promise<Usage> {
	const child = spawn(process.execPath, ['--import', PROBE, MAIN, ...args], {
		env,
		stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
	});
	const usage = json(child.stdio[3] as Readable) as Promise<NodeJS.ResourceUsage>;
	const exit = once(child, 'exit');
	try {
		await use(createInterface({ input: child.stdout! }), () => void child.kill());
		assert.deepEqual(await exit, [0, null]);
	} finally {
		child.kill('SIGKILL');
	}
	const { userCPUTime, systemCPUTime, maxRSS } = await usage;
	return { cpuMs: (userCPUTime + systemCPUTime) / 1000, megabytes: maxRSS / 1024 };
}

function serveUsage(resource: Resource, calls: number, callers: number): Promise<Usage> {
	const env = { AGENT_HTTPFETCH_ALLOWPRIVATE: '["localhost"]' };
	async function callAll(origin: string): Promise<void> {
		const pool = new Pool(origin, { connections: callers });
		await inLanes(calls, callers, async () => {
			const { body } = await pool.request({
				method: 'POST',
				path: '/ops/fetch-url',
				body: JSON.stringify({ url: resource() }),
			});
			assert.match(await body.text(), /^{"ok":true,[^{]*"status":200,/);
		});
		await pool.close();
	}
	return usageOf(['serve', '--json', '--port', '0'], env, async (lines, stop) => {
		let [calling, logged]: [Promise<void> | undefined, number] = [undefined, 0];
		for await (const line of lines) {
			if (calling) logged++;
			else calling = callAll((JSON.parse(line) as { url: string }).url).finally(stop);
		}
		await calling;
		// One line before the request leaves, and one when the call ends.
		assert.equal(logged, calls * 2);
	});
}

function memoryRatio(work: string, usual: Usage, tenfold: Usage, most?: number): Finding {
	const measured = `${rounded(tenfold.megabytes)} MB to ${rounded(usual.megabytes)} MB`;
	return {
		work,
		measured,
		figure: tenfold.megabytes / usual.megabytes,
		unit: '×',
		target: most ? atMost(most) : undefined,
	};
}

export async function* serve(pages: readonly string[]): AsyncGenerator<Finding> {
	const page = pages.toSorted((a, b) => a.length - b.length)[pages.length >> 1]!;
	for (const [name, resource, calls] of [
		['1 KB', await offerText('x'.repeat(1000)), 10_000],
		[`${Math.round(page.length / 1000)} KB pages`, await offerPage(page), 1280],
	] as const) {
		const [usual, tenfold] = [await serveUsage(resource, calls, 32), await serveUsage(resource, calls, 320)];
		yield {
			work: `serve, ${name}: CPU a call, 320 callers to 32`,
			measured: `${duration(tenfold.cpuMs / calls)} to ${duration(usual.cpuMs / calls)}`,
			figure: tenfold.cpuMs / usual.cpuMs,
			unit: '×',
			target: atMost(1.5),
		};
		yield memoryRatio(`serve, ${name}: peak memory, 320 callers to 32`, usual, tenfold);
	}
}

/** The command's own cost: its records come from a stand-in for the operations API. */
async function exportUsage(count: number): Promise<Usage> {
	const hops = [{ method: 'GET', url: `https://example.com/${'path/'.repeat(20)}`, status: 200 }];
	let sent = 0;
	const api = await serveOnLoopback((_, response) => {
		const fetches = Array.from({ length: 1000 }, () => ({ id: String(sent++), time: sent, decision: 'allowed', hops }));
		response.end(JSON.stringify({ fetches, next: sent < count ? String(sent) : undefined }));
	});
	return usageOf(['log', '--all', '--jsonl', '--url', api.url], {}, async (lines) => {
		let read = 0;
		for await (const line of lines) assert.ok(line.startsWith(`{"id":"${read++}"`));
		assert.equal(read, count);
	}).finally(() => api.close());
}

export async function* logExport(): AsyncGenerator<Finding> {
	const [usual, tenfold] = [await exportUsage(100_000), await exportUsage(1_000_000)];
	yield memoryRatio('log --all: peak memory, 1,000,000 records to 100,000', usual, tenfold, 1.5);
	const measured = `${duration(tenfold.cpuMs)} to ${duration(usual.cpuMs)}`;
	yield {
		work: 'log --all: CPU, the same',
		measured,
		figure: tenfold.cpuMs / usual.cpuMs,
		unit: '×',
		target: atMost(12),
	};
}
