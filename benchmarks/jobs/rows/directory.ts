import { text } from 'node:stream/consumers';
import { freePorts, serveOnLoopback } from '../../../examples/loopback.ts';
import { prose } from '../../prose.ts';

export interface Company {
	id: number;
	name: string;
	website: string;
	founded?: number | null;
}

/** The companies' sites, and a scripted model that knows only what its requests hold. */
export interface Directory {
	companies: Company[];
	/** As `allow` entries. */
	hosts: string[];
	modelUrl: string;
	/** The model's requests for each company, by its id. */
	calls: number[];
	characters: number;
	close(): Promise<unknown>;
}

const PAGE_CHARS = 6000;
export const DEAD_SITES = 8;

export const yearOf = (id: number): number => 1900 + (id % 120);

function reply(sent: string): object {
	const [quote, year] = /founded in (\d{4})/.exec(sent) ?? [];
	const url = /URL: ([^\\]+)/.exec(sent)![1];
	const link = /\[About us\]\(([^)]+)\)/.exec(sent)?.[1] ?? '';
	const sources = [{ field: 'founded', url: new URL(link, url).href, quote }];
	const [name, args] = year
		? ['answer', { value: { founded: Number(year) }, sources }]
		: ['http_fetch', { url: new URL(link, url).href }];
	const tool_calls = [
		{ id: `call_${sent.length}`, type: 'function', function: { name, arguments: JSON.stringify(args) } },
	];
	return { message: { role: 'assistant', content: null, tool_calls }, finish_reason: 'tool_calls' };
}

/**
 * Half of the dead sites refuse the connection, and half answer 500.
 * @param isLinked Whether a company's year is one link away from its first page.
 */
export async function serveDirectory(count: number, isLinked: (id: number) => boolean): Promise<Directory> {
	const filler = prose(PAGE_CHARS);
	const site = await serveOnLoopback(({ url = '' }, response) => {
		const [, id, page] = url.split('/');
		const linksOn = isLinked(Number(id)) && page !== 'about';
		const fact = linksOn
			? `To know more of who we are: <a href="/${id}/about">About us</a>`
			: `We were founded in ${yearOf(Number(id))}.`;
		response.writeHead(page === 'broken' ? 500 : 200, { 'content-type': 'text/html' });
		response.end(
			`<title>Company ${id}</title><nav><a href="/${id}/">Home</a></nav><main><h1>Company ${id}</h1><p>${filler}<p>${fact}</main>`
		);
	});
	const model = await serveOnLoopback((request, response) => {
		text(request)
			.then((sent) => {
				directory.calls[Number(/Company (\d+)/.exec(sent)![1])]!++;
				directory.characters += sent.length;
				response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ choices: [reply(sent)] }));
			})
			.catch((error) => response.writeHead(400).end(`the script failed: ${String(error)}`));
	});
	const closed = `127.0.0.1:${(await freePorts(1))[0]}`;
	const companies = Array.from({ length: count }, (_, id) => ({
		id,
		name: `Company ${id}`,
		website: `${site.url}/${id}/`,
	}));
	for (let dead = 0; dead < DEAD_SITES; dead++) {
		const company = companies[Math.floor(((dead + 0.5) * count) / DEAD_SITES)]!;
		company.website = dead % 2 ? `${company.website}broken` : `http://${closed}/${company.id}/`;
	}
	const directory: Directory = {
		companies,
		hosts: [site.host, closed],
		modelUrl: model.url,
		calls: companies.map(() => 0),
		characters: 0,
		close: () => Promise.all([site.close(), model.close()]),
	};
	return directory;
}
