import { execFile } from 'node:child_process';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { expect } from 'chai';
import { convertPage } from '../../../../utility/reading/html/convertPage.ts';
import { convert, PAGE_URL } from './helpers.js';

const LARGE = `<title>Large</title>${'<p>Some <a href=next>words</a></p>'.repeat(5000)}`;
const job = (html) => ({ html, format: 'markdown', url: PAGE_URL });
const { signal } = new AbortController();

describe('convertPage', () => {
	it('converts a small page before the event loop turns', async () => {
		const first = await Promise.race([convertPage(job('<p>a'), signal), nextTurn('turned')]);
		expect(first).to.deep.equal({ body: 'a', lossy: false });
	});

	it('lets the event loop turn while a large page converts, to the same result', async () => {
		const converting = convertPage(job(LARGE), signal);
		expect(await Promise.race([converting, nextTurn('turned')])).to.equal('turned');
		expect(await converting).to.deep.equal(convert(LARGE));
	});

	it("rejects with the signal's reason, whatever the size", async () => {
		const controller = new AbortController();
		const large = convertPage(job(LARGE), controller.signal);
		controller.abort('deadline');
		const outcomes = await Promise.allSettled([large, convertPage(job('<p>a'), controller.signal)]);
		expect(outcomes.map((outcome) => outcome.reason)).to.deep.equal(['deadline', 'deadline']);
	});

	it('works compiled, under flags that a worker would refuse, and lets the process end before its worker', async () => {
		const compiled = new URL('../../../../dist/utility/reading/html/convertPage.js', import.meta.url);
		const script = `
			import { convertPage } from '${compiled.href}';
			let exited = false;
			process.on('worker', (worker) => worker.on('exit', () => (exited = true)));
			process.on('beforeExit', () => console.log(exited ? 'waited for the worker' : 'ended first'));
			const job = { html: '<title>a</title>'.repeat(5000), format: 'text', url: 'https://docs.test/' };
			for (let turn = 0; turn < 2; turn++) console.log((await convertPage(job, new AbortController().signal)).title);`;
		const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], {
			env: { ...process.env, NODE_OPTIONS: '--input-type=module' },
		});
		expect(stdout).to.equal('a\na\nended first\n');
	});
});
