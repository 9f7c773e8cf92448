import { expect } from 'chai';
import { parseTime } from '../../../utility/config/time.ts';

describe('parseTime', () => {
	it('reads milliseconds, dates in UTC and times with a zone', () => {
		expect([0, 1234].map(parseTime)).to.deep.equal([0, 1234]);
		expect(parseTime('2028-02-29')).to.equal(Date.UTC(2028, 1, 29));
		expect(parseTime('2026-01-31T09:00Z')).to.equal(Date.UTC(2026, 0, 31, 9));
		expect(parseTime('2026-03-01T00:30:01.5+02:00')).to.equal(Date.UTC(2026, 1, 28, 22, 30, 1, 500));
	});

	it('counts an age back from now, and no further than 1970', () => {
		for (const [age, ms] of Object.entries({ '30s': 30e3, '15m': 900e3, '2h': 7200e3, '7d': 604_800e3 })) {
			const before = Date.now();
			expect(parseTime(age)).to.be.within(before - ms, Date.now() - ms);
		}
		expect(parseTime('99999999999999999999d')).to.equal(0);
	});

	it('refuses a day or time that does not exist, a time without a zone, and anything else', () => {
		const impossible = ['2026-02-30', '2026-02-29T09:00Z', '2026-04-31', '2026-13-01', '2026-01-31T25:00Z'];
		const unclear = ['2026-01-31T09:00', '31/01/2026', '2026', 'yesterday', '1.5h', '-1h', '15M', '', '1969-12-31'];
		for (const value of [...impossible, ...unclear, -1, NaN, Infinity, 1e15, null, true, [5]]) {
			expect(parseTime(value), String(value)).to.equal(undefined);
		}
	});
});
