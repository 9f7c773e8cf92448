import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { startAgent } from '../../agent/agent.ts';
import type { SessionRow } from '../../agent/types.ts';
import { serveOnLoopback } from '../../examples/loopback.ts';
import { agentInMemory } from './agentInMemory.ts';
import { median } from './compare.ts';
import { atLeast, atMost, duration, rounded, type Finding } from './report.ts';
import { offerText, type Resource } from './site.ts';

interface Request {
	bytes: number;
	/** How many of its first bytes are those of the request before. */
	repeated: number;
	/** From the reply before it until it had arrived: all of the agent's work for one turn. */
	ms: number;
}

const CONTEXT_TOKENS = 32_000;
const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

function pagesOf(...kilobytes: number[]): Promise<Resource[]> {
	return Promise.all(
		kilobytes.map((size) => offerText(`A line of page ${size}.\n`.repeat(size * 60).slice(0, size * 1000)))
	);
}

/** The whole agent, with a model server that asks for one of the pages at every turn, and counts four bytes a token. */
async function converse(pages: readonly Resource[], turns: number): Promise<Request[]> {
	const requests: Request[] = [];
	let before = Buffer.alloc(0);
	let repliedAt = performance.now();
	function replyTo(body: typeof before): string {
		const ms = performance.now() - repliedAt;
		let repeated = 0;
		while (repeated < before.length && body[repeated] === before[repeated]) repeated++;
		before = body;
		const turn = requests.push({ bytes: body.length, repeated, ms });
		const fetch = { name: 'http_fetch', arguments: JSON.stringify({ url: pages[turn % pages.length]!() }) };
		const message = { content: `Now for page ${turn}.`, tool_calls: [{ id: `call_${turn}`, function: fetch }] };
		const usage = { prompt_tokens: Math.ceil(body.length / 4), completion_tokens: 30 };
		repliedAt = performance.now();
		return JSON.stringify({ choices: [{ message, finish_reason: 'tool_calls' }], usage });
	}
	const server = await serveOnLoopback((request, response) => {
		void buffer(request).then((body) =>
			response.writeHead(200, { 'content-type': 'application/json' }).end(replyTo(body))
		);
	});

	const inMemory = await agentInMemory();
	const limits = { maxTurns: turns, contextTokens: CONTEXT_TOKENS, maxSessionTokens: 1e9 };
	const root = {
		agent: { enabled: true, ...limits, httpFetch: { allow: ['localhost'] } },
		models: { generative: { default: { model: 'scripted', baseUrl: server.url } } },
	};
	// Its operations take the place of those of the agent without a model.
	await startAgent(inMemory.host, { root, path: undefined, variables: {}, flags: [], problems: [] });
	const { session_id } = await inMemory.call<SessionRow>('agent_prompt', { message: 'Read the pages.' });
	while ((await inMemory.call<{ runs: number }>('get_agent_status')).runs > 0) await sleep(100);
	await server.close();
	const { messages, lastError } = await inMemory.call<SessionRow>('get_agent_session', { session_id });
	const read = messages.filter(({ content }) => content.startsWith('{"ok":true')).length;
	if (read !== turns) throw new Error(`read ${read} of ${turns} pages: ${lastError}`);
	return requests;
}

async function repeatedShare(what: string, pages: readonly Resource[]): Promise<Finding> {
	const requests = await converse(pages, 200);
	const [sent, repeated] = [sum(requests.map(({ bytes }) => bytes)), sum(requests.map(({ repeated }) => repeated))];
	const measured = `${rounded(repeated / 1e6)} MB of ${rounded(sent / 1e6)} MB`;
	return { work: `Share of 200 requests that repeats: ${what}`, measured, figure: repeated / sent, unit: '' };
}

export async function* promptCache(): AsyncGenerator<Finding> {
	yield { ...(await repeatedShare('pages of 1 to 8 KB', await pagesOf(3, 8, 1, 5, 2, 7, 4, 6))), target: atLeast(0.8) };
	yield await repeatedShare('pages of 100 KB', await pagesOf(100));
}

export async function* longConversation(): AsyncGenerator<Finding> {
	const pages = await pagesOf(2);
	await converse(pages, 300);
	const rounds: Request[][] = [];
	for (let round = 0; round < 3; round++) rounds.push(await converse(pages, 1000));
	// A mean over 50 turns, so that the steps that shorten the conversation count.
	const [early, late] = [100, 1000].map((turn) =>
		median(rounds.map((requests) => sum(requests.slice(turn - 50, turn).map(({ ms }) => ms)) / 50))
	) as [number, number];
	const measured = `${duration(late)} and ${duration(early)}`;
	yield {
		work: 'A turn under contextTokens: turn 1,000 to turn 100',
		measured,
		figure: late / early,
		unit: '×',
		target: atMost(1.5),
	};
}
