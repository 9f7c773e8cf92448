import { serveOnLoopback } from '../../examples/loopback.ts';
import type { HttpFetchResult } from '../../utility/reading/result.ts';
import { words } from '../prose.ts';
import { Random } from '../random.ts';
import type { Job, Way } from './job.ts';
import { ask, type Script } from './scriptedModel.ts';

const PAGES = 5;
const PER_PAGE = 500;
const BUSY_PAGE = 4;
const RETRY_AFTER_SECONDS = 1;
const URGENT = [37, 488, 731, 1302, 1777, 2460];

/** About 300 KB. */
function pageOf(page: number, url: string): string {
	const random = new Random(page);
	const tickets = Array.from({ length: PER_PAGE }, (_, index) => {
		const id = (page - 1) * PER_PAGE + index;
		const priority = URGENT.includes(id) ? 'urgent' : random.pick(['low', 'normal', 'high']);
		return { id, priority, subject: words(random, 6), status: 'open', description: words(random, 82) };
	});
	return JSON.stringify({ tickets, next_page: page < PAGES ? `${url}/tickets?page=${page + 1}` : null });
}

function* fetchOne(args: object): Script<HttpFetchResult> {
	return (yield* ask([['http_fetch', args]]))[0]!.result;
}

/** Reads each reply to its end. It cannot wait, so it asks once more after a 429, and then gives up. */
function* byPaging(prompt: string): Script {
	const found: string[] = [];
	for (let url = /http\S+/.exec(prompt)?.[0]; url;) {
		let result = yield* fetchOne({ url });
		if (result.status === 429) result = yield* fetchOne({ url });
		let { body } = result;
		while (result.nextOffset) body += (result = yield* fetchOne({ url, offset: result.nextOffset })).body;
		found.push(...Array.from(body.matchAll(/"id":(\d+),"priority":"urgent"/g), ([, id]) => `#${id}`));
		url = /"(http[^"]+)"\}$/.exec(body)?.[1];
	}
	return found.join(' ');
}

/** Learns from `shape` where the list, the priority and the next page are. */
function* bySelect(prompt: string): Script {
	const { ref, shape = '' } = yield* fetchOne({ url: /http\S+/.exec(prompt)![0] });
	const [list, field, next] = [/(\w+):\[\d/, /(\w*prio\w*):/, /(\w*next\w*):/].map((name) => name.exec(shape)?.[1]);
	const select = `{urgent: ${list}[?${field}=='urgent'].{id: id, subject: subject}, next: ${next}}`;
	const found: string[] = [];
	for (let source: object | undefined = { ref }; source;) {
		const { body }: HttpFetchResult = yield* fetchOne({ ...source, select });
		const page: { urgent: { id: number }[]; next: string | null } = JSON.parse(body);
		found.push(...page.urgent.map(({ id }) => `#${id}`));
		source = page.next ? { url: page.next } : undefined;
	}
	return found.join(' ');
}

export async function ticketWays(): Promise<Way[]> {
	let busyUntil: number | undefined;
	const site = await serveOnLoopback(({ url = '' }, response) => {
		const page = Number(/page=(\d+)/.exec(url)?.[1] ?? 1);
		// A timer may fire a moment early.
		if (page === BUSY_PAGE && Date.now() < (busyUntil ??= Date.now() + RETRY_AFTER_SECONDS * 1000 - 50)) {
			response.writeHead(429, { 'retry-after': String(RETRY_AFTER_SECONDS) }).end();
		} else response.setHeader('content-type', 'application/json').end(pageOf(page, site.url));
	});
	const job: Job = {
		name: 'Urgent tickets',
		prompt: `List the urgent tickets at ${site.url}/tickets`,
		sites: [site],
		facts: URGENT.length,
		reset: async () => void (busyUntil = undefined),
		score: async (answer) => URGENT.filter((id) => answer.split(' ').includes(`#${id}`)).length,
	};
	return [
		{ job, name: 'read by `offset`, no waiting', policy: { retries: 0 }, script: byPaging },
		{ job, name: '`shape`, `select`, `retries`', policy: {}, script: bySelect },
	];
}
