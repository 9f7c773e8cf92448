import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parseListenAddress, parseLimit, parseMethod, parseMoment } from '../../../agent/cli/optionValues.ts';
import { VERSION } from '../../../utility/version.ts';
import { controlsIn, HOSTILE, MAIN, sandbox } from './helpers.js';

describe('command line: usage', () => {
	const box = sandbox();

	it('starts with a shebang, and prints its version', async () => {
		expect(readFileSync(MAIN, 'utf8')).to.match(/^#!\/usr\/bin\/env node\n/);
		expect(await box.run(['--version'], { spawned: true })).to.include({ code: 0, stdout: `${VERSION}\n` });
	});

	it('exits with 1 and says so when its output cannot be written', () => {
		const readOnly = openSync(box.write('output', ''), 'r');
		const options = { stdio: ['ignore', readOnly, 'pipe'], env: { HOME: box.home }, encoding: 'utf8' };
		const { status, stderr } = spawnSync(process.execPath, [MAIN, '--version'], options);
		closeSync(readOnly);
		expect(stderr).to.match(/^error: cannot write the output: EBADF.*\n$/);
		expect(status).to.equal(1);
	});

	it('lists its commands without loading their libraries', async () => {
		const { code, stdout, stderr } = await box.run(['--help'], { env: { NODE_DEBUG: 'esm' }, spawned: true });
		expect(stdout.match(/^ {2}[a-z-]+(?= \[options\])/gm).join('')).to.equal(
			'  check  get  ask  log  usage  sessions  show  cancel  approvals  approve  deny  stop  resume  jobs  run-job  cancel-job  serve  mcp'
		);
		const libraries = new Set(stderr.match(/(?<=file:\S*node_modules\/)[\w@-]+/g));
		expect([code, ...libraries]).to.eql([0, 'commander']);
	});

	for (const { args, says } of [
		{ args: [], says: 'Usage:' },
		{ args: ['chek'], says: "unknown command 'chek' (Did you mean check?)" },
		{ args: ['get', 'http://127.0.0.1:1/', '--format', HOSTILE], says: 'text, html, links, raw' },
		{ args: ['stop', 'a-session'], says: "too many arguments for 'stop'" },
		{ args: ['log', '--all', '-n', '5'], says: 'cannot be used with' },
		{ args: ['log', '--follow', '--until', '1h'], says: "with option '--until" },
		{ args: ['ask', ' '], says: 'the message is empty' },
	]) {
		it(`exits with 2 and says "${says}"`, async () => {
			const { code, stdout, stderr } = await box.run(args);
			expect(stderr)
				.to.include(says)
				.and.not.match(/^FORGED/m);
			expect([code, stdout, controlsIn(stderr)]).to.eql([2, '', []]);
		});
	}

	it('reports bad usage as JSON when asked', async () => {
		const { code, stdout } = await box.run(['log', '--limit', '0', '--json']);
		expect([code, JSON.parse(stdout).error]).to.eql([2, 'bad_usage']);
	});

	it('colours only on a terminal, and not under NO_COLOR or a dumb one', async () => {
		const runs = [
			{ terminal: true },
			{},
			{ terminal: true, env: { NO_COLOR: '1' } },
			{ terminal: true, env: { TERM: 'dumb' } },
		];
		const results = await Promise.all(runs.map((options) => box.run(['chek'], options)));
		expect(results.map(({ stderr }) => stderr.includes('\u001b[31merror:'))).to.eql([true, false, false, false]);
	});

	it('reads --since as an age, a date or a time with its zone', () => {
		const before = Date.now();
		expect(parseMoment('2h') + 7_200_000).to.be.within(before, Date.now());
		expect(parseMoment('2030-01-31')).to.equal(Date.UTC(2030, 0, 31));
		expect(parseMoment('2030-01-31T09:00+01:00')).to.equal(Date.UTC(2030, 0, 31, 8));
	});

	it('refuses an option value that is ambiguous or out of range', () => {
		for (const text of ['15', '01/02/2030', '2030-01-31T09:00', '2030-02-30', '2030-13-01']) {
			expect(() => parseMoment(text), text).to.throw('Give an age');
		}
		for (const text of ['0', '1001', '1.5']) expect(() => parseLimit(text), text).to.throw('from 1 to 1000');
		expect(() => parseMethod('TRACE')).to.throw('Give one of GET');
		expect(() => parseListenAddress('localhost')).to.throw('Give an IP address');
	});
});
