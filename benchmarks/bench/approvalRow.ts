import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentStatus, ApprovalList, SessionReply } from '../../agent/operations/replies.ts';
import { inLanes } from '../lanes.ts';
import { agentInMemory, type AgentInMemory } from './agentInMemory.ts';
import { compare, median } from './compare.ts';
import { atMost, duration, type Finding } from './report.ts';
import { offerPage } from './site.ts';

interface Team {
	agent: AgentInMemory;
	/** Settles when every poll has been answered. */
	polls: Promise<SessionReply[]>;
}

const WAITING = 500;
const POLLS = 200;
const STOPS = 7;

/** Conversations that wait for approval of a request, which is never sent. */
async function teamWith(url: string, polls: number): Promise<Team> {
	const agent = await agentInMemory({ approve: ['GET'] }, polls > 0 ? { prompters: ['staff'], approvalHours: 1 } : {});
	await inLanes(WAITING, 50, () => agent.call('agent_prompt', { message: url }));
	while ((await agent.call<AgentStatus>('get_agent_status')).runs > 0) await sleep(10);
	const { approvals } = await agent.call<ApprovalList>('list_agent_approvals');
	if (approvals.length !== WAITING) throw new Error(`found ${approvals.length} of ${WAITING} approvals`);
	const open = approvals
		.slice(0, polls)
		.map(({ session_id }) => agent.call<SessionReply>('get_agent_session', { session_id, after: 2, waitMs: 30_000 }));
	await sleep(50);
	return { agent, polls: Promise.all(open) };
}

/** Until the stop has answered, and every poll too. */
async function timeStop({ agent, polls }: Team): Promise<number> {
	const start = performance.now();
	const [replies] = await Promise.all([polls, agent.call('set_agent_config', { enabled: false })]);
	const elapsed = performance.now() - start;
	if (replies.some(({ status }) => status !== 'aborted')) throw new Error('a poll ended before the stop');
	return elapsed;
}

function finding(work: string, { loaded, plain }: Record<'loaded' | 'plain', number>): Finding {
	const measured = `${duration(loaded)} and ${duration(plain)}`;
	return { work, measured, figure: loaded / plain, unit: '×', target: atMost(2) };
}

/** Both sides have 500 approvals waiting. The plain one has no long poll and none of a team's settings. */
export async function* approvals(): AsyncGenerator<Finding> {
	const url = (await offerPage('<p>Never fetched'))();
	const [plain, loaded] = [await teamWith(url, 0), await teamWith(url, POLLS)];
	const plan = { rounds: 7, warmUpRounds: 2, calls: 10 };
	const latest =
		({ agent }: Team) =>
		(): Promise<unknown> =>
			agent.call('list_agent_sessions', { summary: true });
	const listings = { plain: latest(plain), loaded: latest(loaded) };
	yield finding('500 waiting, 100 summaries: 200 long polls to none', await compare(listings, plan));

	const waiting = {
		plain: () =>
			plain.agent.call('list_agent_sessions', { status: 'awaiting_approval', summary: true, limit: WAITING }),
		loaded: () => loaded.agent.call('list_agent_approvals'),
	};
	yield finding('All 500: as approvals, with polls, to as summaries', await compare(waiting, plan));

	const stops = { plain: [await timeStop(plain)], loaded: [await timeStop(loaded)] };
	while (stops.plain.length < STOPS) {
		stops.plain.push(await timeStop(await teamWith(url, 0)));
		stops.loaded.push(await timeStop(await teamWith(url, POLLS)));
	}
	yield finding('500 waiting, the stop: 200 long polls to none', {
		plain: median(stops.plain),
		loaded: median(stops.loaded),
	});
}
