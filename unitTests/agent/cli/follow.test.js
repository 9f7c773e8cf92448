import { expect } from 'chai';
import { Follower } from '../../../agent/cli/log/follow.ts';
import { sandbox } from './helpers.js';

const idsOf = (records) => records.map(({ id }) => id.split('-')[1]);
function record(name, age, more) {
	const time = Date.now() - age;
	return { id: `${time}-${name}`, time, decision: 'allowed', hops: [], ...more };
}

describe('command line: log --follow', () => {
	const box = sandbox();

	it('holds a call back until it has ended, looks back to it, and gives it once', () => {
		const follower = new Follower();
		const [slow, quick] = [record('slow', 60_000, { error: 'unfinished' }), record('quick', 0)];
		expect(idsOf(follower.take([slow, quick]))).to.eql(['quick']);
		expect(follower.nextSince(false)).to.equal(slow.time);
		const ended = { ...slow, error: undefined };
		expect(follower.take([ended, quick])).to.eql([ended]);
		expect([follower.take([ended, quick]), follower.unfinished()]).to.eql([[], []]);
		expect(follower.nextSince(false)).to.be.within(slow.time + 1, quick.time);
	});

	it('gives a call that never ended as it is', () => {
		expect(idsOf(new Follower().take([record('killed', 600_000, { error: 'unfinished' })]))).to.eql(['killed']);
	});

	it('sweeps for late records, also beside a clock that runs ahead, and forgets what no read reaches', () => {
		const follower = new Follower();
		const [old, late] = [record('old', 400_000), record('late', 120_000)];
		follower.take([old, record('ahead', -3_600_000)]);
		expect(follower.has(old.id)).to.equal(true);
		const starts = Array.from({ length: 30 }, () => follower.nextSince(false));
		expect(starts.filter((since) => since <= late.time)).to.have.length(1);
		expect(Math.min(...starts)).to.be.above(old.time);
		expect(follower.has(old.id)).to.equal(false);
	});

	it('prints the latest first calls and then new ones, through an outage, and what is open on Ctrl-C', async () => {
		const log = [record('cut', 3000), record('a', 2000), record('b', 1000)];
		let down = false;
		const { at } = await box.front(({ since = 0, limit }) => {
			const fetches = log.filter(({ time }) => time >= since).sort((a, b) => b.time - a.time);
			return down
				? { status: 503, body: { error: 'restarting' } }
				: { status: 200, body: { fetches: fetches.slice(0, limit) } };
		});
		const { child, waitFor, done } = box.start(['log', '--follow', '--jsonl', '-n', '2', ...at]);
		await waitFor('stdout', /-b"/);
		down = true;
		await waitFor('stderr', /restarting; trying again/);
		log.push(record('late', 2000), record('open', 1, { error: 'unfinished' }), record('c', 0));
		down = false;
		await waitFor('stdout', /-c"/);
		child.kill('SIGINT');
		const { code, stdout } = await done;
		expect([code, ...idsOf(stdout.trimEnd().split('\n').map(JSON.parse))]).to.eql([0, 'a', 'b', 'late', 'c', 'open']);
	});

	it('ends when it may no longer read the log', async () => {
		let calls = 0;
		const { at } = await box.front(() =>
			calls++ ? { status: 403, body: { error: 'no' } } : { status: 200, body: { fetches: [] } }
		);
		expect(await box.run(['log', '--follow', ...at])).to.include({
			code: 1,
			stderr: 'error: list_agent_fetches answered 403: no\n',
		});
	});
});
