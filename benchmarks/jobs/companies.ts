import { serveOnLoopback, type LoopbackServer } from '../../examples/loopback.ts';
import { prose } from '../prose.ts';
import type { Job, Way } from './job.ts';
import { ask, type Script } from './scriptedModel.ts';

interface Company {
	id: number;
	website: string;
	founded?: number | null;
}

const COUNT = 25;
const PAGE_CHARS = 6000;
const TABLE = { database: 'crm', table: 'company' };
const READ_ALL = { ...TABLE, attribute: 'id', value: '*' };
const FOUNDED = /founded in (\d{4})/i;
const LINK = /\[(?:About us|Our history)\]\(([^)]+)\)/;

const yearOf = (id: number): number => 1950 + id;

/** The year stands on the second page of 12 sites, and on the third of 13. */
function siteOf(id: number): Promise<LoopbackServer> {
	const year = `We were founded in ${yearOf(id)}.`;
	const endings: Record<string, string> = {
		'/': '<a href="/about">About us</a>',
		'/about': id % 2 === 0 ? '<a href="/history">Our history</a>' : year,
		'/history': year,
	};
	return serveOnLoopback(({ url = '' }, response) => {
		const main = `<h1>Company ${id}</h1><p>${prose(PAGE_CHARS + id)}<p>To know more of who we are: ${endings[url]}`;
		response.writeHead(200, { 'content-type': 'text/html' });
		response.end(`<title>Company ${id}</title><nav><a href="/">Home</a></nav><main>${main}</main>`);
	});
}

function* fillIn(companies: Company[], texts: string[]): Script {
	const records = companies.map(({ id }, index) => ({ id, founded: Number(FOUNDED.exec(texts[index] ?? '')?.[1]) }));
	yield* ask([['update', { ...TABLE, records }]]);
	return 'They are filled in.';
}

/** Reads every site at once, a link further in each reply. Gives the last page of each. */
function* follow(urls: string[]): Script<string[]> {
	const pages = urls.map(() => '');
	for (let next = [...urls.entries()]; next.length > 0;) {
		const results = yield* ask(next.map(([, url]) => ['http_fetch', { url }]));
		next = next.flatMap(([site], index): [number, string][] => {
			pages[site] = results[index]!.result.body;
			const link = LINK.exec(pages[site])?.[1];
			return link ? [[site, new URL(link, urls[site]).href]] : [];
		});
	}
	return pages;
}

function* readCompanies(): Script<Company[]> {
	return (yield* ask<Company[]>([['search_by_value', READ_ALL]]))[0]!.result;
}

function* byFetch(): Script {
	const companies = yield* readCompanies();
	return yield* fillIn(companies, yield* follow(companies.map(({ website }) => website)));
}

function* readSite(url: string, firstPage: string): Script {
	const page: string = JSON.parse(firstPage).result.body;
	const link = LINK.exec(page)?.[1];
	const [last = ''] = link ? yield* follow([new URL(link, url).href]) : [page];
	return FOUNDED.exec(last)?.[0] ?? 'The site does not say.';
}

function* byBrowse(prompt: string, last: string, task?: string): Script {
	const side = /^URL: (.*)/.exec(prompt)?.[1];
	if (side) return yield* readSite(side, last);
	const companies = yield* readCompanies();
	const urls = companies.map(({ website }) => website);
	const [browsed] = yield* ask<{ answers: { answer: string }[] }>([['browse', { urls, task }]]);
	const answers = browsed!.result.answers.map(({ answer }) => answer);
	return yield* fillIn(companies, answers);
}

export async function companyWays(): Promise<Way[]> {
	const sites = await Promise.all(Array.from({ length: COUNT }, (_, id) => siteOf(id)));
	const records = sites.map(({ url }, id) => ({ id, name: `Company ${id}`, website: `${url}/`, founded: null }));
	const job: Job = {
		name: `${COUNT} companies`,
		prompt: 'Fill in the year in which each company in crm.company was founded, from its website.',
		sites,
		facts: COUNT,
		async reset(operate) {
			await operate('describe_table', TABLE).catch(() => operate('create_table', { ...TABLE, primary_key: 'id' }));
			await operate('upsert', { ...TABLE, records });
		},
		async score(_, operate) {
			const rows = await operate<Company[]>('search_by_value', { ...READ_ALL, get_attributes: ['*'] });
			return rows.filter(({ id, founded }) => founded === yearOf(id)).length;
		},
	};
	const stored = { storedUrls: ['crm.company.website'] };
	const task = 'In which year was this company founded?';
	return [
		{ job, name: 'fetch each page', policy: {}, script: byFetch },
		{ job, name: 'the same, approved with `all`', policy: {}, script: byFetch, all: true },
		{ job, name: '`browse`', policy: {}, script: (prompt, last) => byBrowse(prompt, last, task) },
		{ job, name: '`browse`, `storedUrls`', policy: { dataGuard: stored }, script: byBrowse },
	];
}
