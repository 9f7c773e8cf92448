import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { SessionStore } from '../../agent/conversation/session.ts';
import type { AgentStatus, FetchPage, FetchSummary } from '../../agent/operations/replies.ts';
import { inLanes } from '../lanes.ts';
import { agentInMemory, FETCHES_PER_RUN } from './agentInMemory.ts';
import { compare } from './compare.ts';
import { atMost, duration, type Finding } from './report.ts';
import { ordinary, pageOf } from './shapes.ts';
import { offerPage } from './site.ts';

type Job = () => Promise<unknown>;

const PAGE_BYTES = 100_000;

setFlagsFromString('--expose-gc');
const collectGarbage: () => void = runInNewContext('gc');

function liveMegabytes(): number {
	collectGarbage();
	return process.memoryUsage().heapUsed / 1e6;
}

function expectCount(what: string, found: number, wanted: number): void {
	if (found !== wanted) throw new Error(`found ${found} of ${wanted} ${what}`);
}

async function ratio(work: string, jobs: { usual: Job; large: Job }, limit: number, calls = 1): Promise<Finding> {
	const { usual, large } = await compare(jobs, { rounds: 5, warmUpRounds: 1, calls });
	const measured = `${duration(large)} and ${duration(usual)}`;
	return { work, measured, figure: large / usual, unit: '×', target: atMost(limit) };
}

function memory(work: string, figure: number, limit: number): Finding {
	return { work, measured: 'live heap', figure, unit: ' MB', target: atMost(limit) };
}

async function withConversations(length: number): Promise<Record<'list' | 'poll', Job>> {
	const agent = await agentInMemory();
	const store = new SessionStore(agent.host);
	const sessions = Array.from({ length: 100 }, () => store.create('admin', 'default'));
	const content = 'word '.repeat(400);
	for (const session of sessions) await inLanes(length, 1, () => session.append({ role: 'user', content }));
	return {
		list: () => agent.call('list_agent_sessions', { summary: true }),
		poll: () => agent.call('get_agent_session', { session_id: sessions[0]!.id, after: length - 1 }),
	};
}

async function withRecords(count: number): Promise<Record<'Exporting' | 'Summarizing', Job>> {
	const agent = await agentInMemory();
	await inLanes(count, 1, (index) => {
		const hops = [{ method: 'GET', url: `https://host-${index % 500}.test/articles/${index}?q=***`, status: 200 }];
		const write = agent.fetchLog.audit({ sessionId: String(index % 200) });
		return write({ hops, decision: 'allowed', bytesSent: 1, bytesReceived: 1 });
	});
	return {
		async Exporting() {
			let found = 0;
			let cursor: string | undefined;
			do {
				const page: FetchPage = await agent.call('list_agent_fetches', { limit: 1000, cursor });
				found += page.fetches.length;
				cursor = page.next;
			} while (cursor);
			expectCount('records', found, count);
		},
		async Summarizing() {
			const { hosts } = await agent.call<FetchSummary>('summarize_agent_fetches');
			const found = hosts.reduce((sum, { allowed }) => sum + allowed, 0);
			expectCount('records', found, count);
		},
	};
}

/** The most that is live beyond what was, at every 50th turn of the event loop. */
async function heldDuring(job: Job): Promise<number> {
	const before = liveMegabytes();
	const ended = job().then(() => true);
	let most = 0;
	for (let turn = 1; !(await Promise.race([ended, nextTurn(false)])); turn++) {
		if (turn % 50 === 0) most = Math.max(most, liveMegabytes() - before);
	}
	return most;
}

export async function* conversations(): AsyncGenerator<Finding> {
	const [usual, large] = [await withConversations(50), await withConversations(500)];
	const sizes = '500 messages to 50';
	yield await ratio(`Summaries of 100 conversations: ${sizes}`, { usual: usual.list, large: large.list }, 1.5, 50);
	yield await ratio(`Polling a conversation: ${sizes}`, { usual: usual.poll, large: large.poll }, 1.5, 2000);
}

export async function* auditTrail(): AsyncGenerator<Finding> {
	const [usual, large] = [await withRecords(10_000), await withRecords(100_000)];
	for (const job of ['Exporting', 'Summarizing'] as const) {
		yield await ratio(`${job} the log: 100,000 records to 10,000`, { usual: usual[job], large: large[job] }, 12);
		yield memory(`${job} 100,000 records: memory held`, await heldDuring(large[job]), 5);
	}
}

export async function* manyRuns(pages: readonly string[]): AsyncGenerator<Finding> {
	const page = await offerPage(pageOf(ordinary(pages, PAGE_BYTES), PAGE_BYTES));
	const agent = await agentInMemory();
	const status = (): Promise<AgentStatus> => agent.call('get_agent_status');
	const runs = (count: number) => async (): Promise<void> => {
		const before = (await status()).calls.allowed;
		await inLanes(count, count, () => agent.call('agent_prompt', { message: page() }));
		while ((await status()).runs > 0) await sleep(10);
		const { fetches } = await agent.call<FetchPage>('list_agent_fetches', { limit: 1000 });
		expectCount('calls', (await status()).calls.allowed - before, count * FETCHES_PER_RUN);
		expectCount('pages', fetches.filter(({ error }) => !error).length, count * FETCHES_PER_RUN);
		for (const table of agent.tables.values()) table.rows.clear();
	};
	await runs(1)();
	const before = liveMegabytes();
	yield await ratio('Conversations that fetch at once: 200 to 20', { usual: runs(20), large: runs(200) }, 12);
	yield memory('200 conversations: memory left when they have ended', liveMegabytes() - before, 20);
}
