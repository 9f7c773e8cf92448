import { expect } from 'chai';
import { readLog } from '../../../agent/harper/readLog.ts';
import { rejection } from '../../support/network.js';
import { tempFolder } from '../support/tempFolder.js';

describe("reading Harper's log", () => {
	const folder = tempFolder();
	const entries = Array.from({ length: 3000 }, (_, index) => ({
		timestamp: new Date(1e12 + index * 1000).toISOString(),
		thread: 'main/0',
		level: index % 10 ? 'warn' : 'error',
		tags: index % 3 ? [] : ['agent', 'x'],
		message: `${index} ${'é€'.repeat(index % 40)}.${index % 7 ? '' : '\n    at a [stack]: line\n\n    and another'}`,
	}));
	const lineOf = ({ timestamp, thread, level, tags, message }) =>
		`${timestamp} ${[thread, level, ...tags].map((part) => `[${part}]`).join(' ')}: ${message}\n`;

	async function read(request, text = entries.map(lineOf).join('')) {
		const found = [];
		for await (const entry of readLog(folder.write('hdb.log', text), request)) found.push(entry);
		return found;
	}

	it('gives every entry whole, in either order', async () => {
		expect(await read({ order: 'asc' })).to.deep.equal(entries);
		expect(await read({ order: 'desc' })).to.deep.equal(entries.toReversed());
	});

	it('counts start and limit among the entries that match', async () => {
		const request = { order: 'desc', level: 'error', start: 1, limit: 2, until: entries[2000].timestamp };
		expect(await read(request)).to.deep.equal([entries[1990], entries[1980]]);
		expect(await read({ from: entries[2998].timestamp })).to.deep.equal(entries.slice(2998));
		expect((await rejection(read({ from: 'yesterday' }))).message).to.include('from must be an ISO time');
	});

	it('cuts a huge entry, and passes over an empty file or a stray start', async () => {
		const text = `stray\n${lineOf({ ...entries[1], message: 'x'.repeat(1e6) })}${lineOf(entries[2])}`;
		for (const order of ['asc', 'desc']) {
			const lengths = (await read({ order }, text)).map(({ message }) => message.length);
			expect(lengths).to.have.length(2);
			expect(Math.max(...lengths)).to.be.within(60_000, 66_000);
			expect(await read({ order }, '')).to.deep.equal([]);
		}
	});
});
