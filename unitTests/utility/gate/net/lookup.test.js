import { execFile } from 'node:child_process';
import dns from 'node:dns';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect } from 'chai';
import { canIsolate, isolated } from '../../../support/isolated.js';
import { limitLookups } from '../../../../utility/gate/net/lookup.ts';
import { rejection } from '../../../support/network.js';

const wanted = () => true;

/** A resolver that answers only when told to. */
function stalled() {
	const asked = [];
	const resolve = (name) => new Promise((answer, fail) => asked.push({ name, answer, fail }));
	return { asked, resolve, names: () => asked.map(({ name }) => name) };
}

describe('limitLookups', () => {
	it('runs only so many at once, and the next when one ends, well or badly', async () => {
		const { asked, resolve, names } = stalled();
		const lookup = limitLookups(resolve, 2);
		const [a, b] = ['a', 'b', 'c', 'd', 'e'].map((name) => lookup(name, wanted));
		expect(names()).to.deep.equal(['a', 'b']);
		asked[0].answer(['127.0.0.1']);
		asked[1].fail('broken');
		expect([await a, await rejection(b)]).to.deep.equal([['127.0.0.1'], 'broken']);
		expect(names()).to.deep.equal(['a', 'b', 'c', 'd']);
	});

	it('shares a lookup among those who ask at once, and remembers no answer', async () => {
		const { asked, resolve, names } = stalled();
		const lookup = limitLookups(resolve, 2);
		const both = Promise.all([lookup('a', wanted), lookup('a', wanted)]);
		asked[0].answer(['127.0.0.1']);
		expect([names(), await both]).to.deep.equal([['a'], [['127.0.0.1'], ['127.0.0.1']]]);
		void lookup('a', wanted);
		expect(names()).to.deep.equal(['a', 'a']);
	});

	it('never starts a lookup that nobody waits for any more', async () => {
		const { asked, resolve, names } = stalled();
		const lookup = limitLookups(resolve, 1);
		void lookup('a', wanted);
		lookup('abandoned', () => false).catch(() => {});
		void lookup('b', wanted);
		asked[0].answer([]);
		await nextTurn();
		expect(names()).to.deep.equal(['a', 'b']);
	});

	it('turns a name away when 4,096 are waiting', async () => {
		const lookup = limitLookups(stalled().resolve, 1);
		for (let index = 0; index <= 4096; index++) void lookup(`name${index}`, wanted);
		expect(await rejection(Promise.race([lookup('more', wanted), nextTurn()]))).to.include({ code: 'EAI_AGAIN' });
	});
});

describe('systemLookup, against a scripted name server', () => {
	before(function () {
		if (!canIsolate()) this.skip();
	});

	/** The name server never answers a stalled name, so a program that waits for one fails by its time limit. */
	async function run(name, env) {
		const program = fileURLToPath(new URL('../../../support/lookups.js', import.meta.url));
		const command = isolated('timeout', '-s', 'KILL', '9', process.execPath, '--no-deprecation', program, name);
		return JSON.parse((await promisify(execFile)(...command, { env: { ...process.env, ...env } })).stdout);
	}

	it("answers as the system does while 48 names stall, holds up none of the host's lookups, and lets it exit", async () => {
		const env = { SOME_TOKEN: 'hunter2', NODE_OPTIONS: '--no-warnings', RES_OPTIONS: 'ndots:1' };
		const { inherited, ...seen } = await run('stalls', env);
		const loopback = '127.0.0.1';
		expect(seen).to.eql({ searched: [loopback], missing: 'ENOTFOUND', inHostsFile: true, own: [loopback, loopback] });
		expect(inherited)
			.to.include('RES_OPTIONS=ndots:1')
			.and.not.match(/hunter2|--no-/);
	});

	it('replaces a helper that is killed, and loses no question', async () => {
		expect(await run('killed')).to.deep.equal({ answers: [['127.0.0.1'], ['127.0.0.1']], replaced: true });
	});

	it('leaves no helper behind a process that is killed in a stalled lookup', async () => {
		expect(await run('orphaned')).to.deep.equal({ hadHelper: true });
	});

	it('works in a worker thread, and leaves no helper behind it', async () => {
		expect(await run('worker')).to.deep.equal({ answer: ['127.0.0.1'], hadHelper: true });
	});
});

describe('systemLookup, where no helper can start', () => {
	const { lookup } = dns.promises;
	const { execPath } = process;
	let systemLookup;
	before(async () => {
		// A copy of the module, so that other tests keep their helper.
		({ systemLookup } = await import('../../../../utility/gate/net/lookup.ts?alone'));
		process.execPath = '/nonexistent/node';
	});
	after(() => {
		dns.promises.lookup = lookup;
		process.execPath = execPath;
	});

	it("leaves one of libuv's two lookup threads to the host, however many names stall", async function () {
		if (process.env.UV_THREADPOOL_SIZE) this.skip();
		const { asked, resolve } = stalled();
		dns.promises.lookup = resolve;
		const answers = Promise.all(['a.test', 'b.test', 'c.test'].map((name) => systemLookup(name, wanted)));
		const started = [];
		while (asked.length === 0) await nextTurn();
		for (let index = 0; index < 3; index++) {
			await nextTurn();
			started.push(asked.length);
			asked[index].answer([{ address: '127.0.0.1' }, { address: '::1' }]);
		}
		expect(started).to.deep.equal([1, 2, 3]);
		expect((await answers)[2]).to.deep.equal(['127.0.0.1', '::1']);
	});
});
