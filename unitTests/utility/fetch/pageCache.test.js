import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { PageCache } from '../../../utility/fetch/response/pageCache.ts';

const request = { method: 'GET', url: new URL('https://a.test/'), headers: {}, format: 'raw' };

describe('PageCache', () => {
	afterEach(() => delete performance.now);

	it('holds 32 million characters in all, or one larger document alone', () => {
		const cache = new PageCache();
		const kept = () => ['a', 'b', 'c', 'd'].filter((session) => cache.get(session, request));
		for (const session of ['a', 'b', 'c']) cache.keep(session, request, { headers: {}, body: 'a'.repeat(15e6) });
		expect(kept()).to.deep.equal(['b', 'c']);
		cache.keep('d', request, { headers: {}, body: 'a'.repeat(40e6) });
		expect(kept()).to.deep.equal(['d']);
	});

	it('forgets a document that nobody has read for 30 minutes', async () => {
		let minutes = 1;
		performance.now = () => minutes * 60_000;
		const cache = new PageCache();
		cache.keep('a', request, { headers: {}, body: 'text' });
		const found = [];
		for (const idle of [29, 29, 31]) {
			minutes += idle;
			// The cache reads the clock at most once a millisecond.
			await sleep(5);
			found.push(cache.get('a', request) !== undefined);
		}
		expect(found).to.deep.equal([true, true, false]);
	});
});
