import { waitFor } from '../../../examples/scratchHarper.ts';
import { serveOnLoopback } from '../../../examples/loopback.ts';
import { memoryHost, startInMemory } from './memoryHost.js';
import { fetchOf, script, startScriptedModel } from './scriptedModel.js';

export const soon = (what, probe) => waitFor(what, probe, 5000);

/**
 * Gives each test of a suite a new agent on a host in memory, with a scripted `model` and a `site` at which a POST needs
 * approval. The site notes each path in `seen`, and never answers `/hang`.
 */
export function agentWorld() {
	const world = {
		/** On the same tables, unless a `host` is given. */
		async boot(agent, host = memoryHost({ tables: world.host.tables })) {
			const httpFetch = { allow: [world.site.host], approve: ['POST'] };
			Object.assign(world, await startInMemory({ httpFetch, ...agent }, { model: world.model, host }));
		},
		post: (path = '/posted') => fetchOf(world.site.url + path, { method: 'POST', body: 'private' }),
		/** A conversation that waits for approval. */
		waiting: () => world.client.converse(script([world.post()])),
		statusOf: async (operation, fields) => (await world.client.attempt(operation, fields)).status,
		rowsOf: (name) => world.host.tables.get(name).rows,
		logged: () => world.host.lines.join('\n'),
	};
	before(async () => {
		world.model = await startScriptedModel();
		world.site = await serveOnLoopback(({ url, socket }, response) => {
			world.lastSocket = socket;
			world.seen.push(url);
			if (url.startsWith('/to/')) response.writeHead(302, { location: decodeURIComponent(url.slice(4)) });
			if (url !== '/hang') response.end(url === '/long' ? 'Fine. '.repeat(100) : 'Fine');
		});
	});
	beforeEach(() => {
		world.seen = [];
		return world.boot({}, memoryHost());
	});
	after(() => Promise.all([world.model.close(), world.site.close()]));
	return world;
}

/** Holds the writes that match, until `release`. `reached` settles at the first. */
export function holdWrites(host, matches) {
	const hold = {};
	const released = new Promise((resolve) => (hold.release = resolve));
	hold.reached = new Promise((resolve) => {
		host.beforeWrite = (table, item) => matches(item, table) && (resolve(), released);
	});
	return hold;
}

/** Fails every write after that many. Gives the function that mends the store. */
export function failAfter(host, writes) {
	host.beforeWrite = () => {
		if (writes-- <= 0) throw new Error('no space left');
	};
	return () => (host.beforeWrite = () => {});
}
