import { execFile } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { constants, deflateRawSync, deflateSync } from 'node:zlib';
import { expect } from 'chai';
import { drawn, pdfFile } from '../../../../benchmarks/soak/pdfFile.ts';
import { convertPage } from '../../../../utility/reading/html/convertPage.ts';
import { inProcess } from '../../../../utility/reading/process/pools.ts';

const { signal } = new AbortController();
const convertPdf = (bytes, signal) => inProcess('pdf', bytes, signal);
const read = (contents, parts) => convertPdf(pdfFile(contents, parts), signal);
const textOf = async (content, parts) => (await read([content], parts)).body.replace('## Page 1\n\n', '');
const column = (name, x, top = 700) => [1, 2, 3].map((row) => drawn(`the ${name} line ${row}`, x, top - row * 12));
const lines = (name) => [1, 2, 3].map((row) => `the ${name} line ${row}`).join('\n');

/** Minutes of work in little memory. */
const SLOW = pdfFile(Array(1000).fill(deflateSync('q Q '.repeat(1e6))), { stream: '/Filter /FlateDecode' });

describe('a PDF in the document process', function () {
	this.timeout(30_000);
	const children = [];
	const onChild = ({ process: child }) => children.push(child);
	before(() => subscribe('child_process', onChild));
	after(() => unsubscribe('child_process', onChild));

	it('gives the title, and each page under its mark', async () => {
		const { body, title, lossy, facts } = await read([drawn('One'), '', drawn('Three')], { title: ' A\\nreport ' });
		expect(body).to.equal('## Page 1\n\nOne\n\n## Page 2\n\n## Page 3\n\nThree');
		expect({ title, lossy }).to.deep.equal({ title: 'A report', lossy: false });
		expect(facts).to.include({ pages: 3, pagesRead: 3, pagesWithoutText: 1 });
	});

	const [left, right] = [column('left', 72), column('right', 320)];
	const both = `${lines('left')}\n\n${lines('right')}`;
	for (const [what, parts, text] of [
		['columns drawn in turn', [...left, ...right], both],
		['columns drawn right first', [...right, ...left], both],
		['columns drawn a row at a time', left.flatMap((line, row) => [line, right[row]]), both],
		[
			'columns of two paragraphs drawn right first',
			[...right, ...column('last', 320, 600), ...left, ...column('second', 72, 600)],
			['left', 'second', 'right', 'last'].map(lines).join('\n\n'),
		],
		['lines drawn upwards', [drawn('c', 72, 500), drawn('b', 72, 600), drawn('a', 72, 700)], 'a\n\nb\n\nc'],
		['a footer drawn first', [drawn('Footer', 72, 40), ...left], `${lines('left')}\n\nFooter`],
		['a row drawn backwards', [drawn('10', 300), drawn('Price', 72)], 'Price\t10'],
		[
			'a table',
			[1, 2, 3].flatMap((row) => [drawn(`Plan ${row}`, 72, 700 - row * 12), drawn(`${row} GB`, 320, 700 - row * 12)]),
			'Plan 1\t1 GB\nPlan 2\t2 GB\nPlan 3\t3 GB',
		],
	]) {
		it(`reads ${String(what)} in order`, async () => expect(await textOf(parts.join(''))).to.equal(text));
	}

	it('reads a page that is shown turned', async () => {
		const turned = (text, x) => `BT /F 10 Tf 0 1 -1 0 ${x} 72 Tm (${text}) Tj ET\n`;
		expect(await textOf(turned('second', 200) + turned('first', 100), { page: '/Rotate 90' })).to.equal(
			'first\n\nsecond'
		);
	});

	it('gives no text for a scan', async () => {
		expect(await read(['0 0 99 99 re f', ''])).to.include({ body: '', lossy: false });
	});

	it('runs no script', async () => {
		const catalog = '/OpenAction << /S /JavaScript /JS (while \\(true\\) {}) >>';
		expect(await textOf(drawn('Text'), { catalog })).to.equal('Text');
	});

	it('stops at 1,000 pages', async () => {
		const { body, lossy, facts } = await read(Array(1001).fill(drawn('a')));
		expect(body.endsWith('## Page 1000\n\na')).to.equal(true);
		expect({ lossy, ...facts }).to.include({ lossy: true, pages: 1001, pagesRead: 1000 });
	});

	it('stops at 5,000,000 characters', async () => {
		const dense = deflateSync(
			[...Array(10).keys()].map((row) => drawn('a'.repeat(30_000), 1, 700 - row, 0.01)).join('')
		);
		const { body, lossy, facts } = await read(Array(18).fill(dense), { stream: '/Filter /FlateDecode' });
		expect([body.length, lossy, facts.pagesRead]).to.deep.equal([5_000_000, true, 17]);
	});

	it('names a file that is damaged', async () => {
		expect(await convertPdf(Buffer.from('%PDF-1.4\nnothing'), signal)).to.deep.equal({ fault: 'pdf_damaged' });
	});

	it('ends a file that inflates past the memory limit, and reads the next', async () => {
		// 600 MB of spaces: past the limit, yet harmless should the limit fail.
		const piece = deflateRawSync(Buffer.alloc(1e6, ' '), { finishFlush: constants.Z_FULL_FLUSH });
		const bomb = Buffer.concat([Buffer.from('789c', 'hex'), ...Array(600).fill(piece), deflateRawSync('')]);
		expect(await read([bomb], { stream: '/Filter /FlateDecode' })).to.deep.equal({ fault: 'memory' });
		expect(await textOf(drawn('Next'))).to.equal('Next');
	});

	it('lets pages and other files pass slow ones, whose processes end with their callers', async () => {
		const controller = new AbortController();
		const slow = [1, 2].map(() => convertPdf(SLOW, controller.signal).catch((reason) => reason));
		const page = convertPage({ html: '<p>a'.repeat(5000), format: 'text', url: 'https://a.test/' }, signal);
		expect((await page).body).to.match(/^a\s+a/);
		const busy = children.filter((child) => child.connected).slice(-2);
		expect(await textOf(drawn('Quick'))).to.equal('Quick');
		controller.abort('deadline');
		expect(await Promise.all(slow)).to.deep.equal(['deadline', 'deadline']);
		const ended = busy.filter((child) => child.killed);
		expect(ended).to.not.be.empty;
		await Promise.all(ended.map((child) => once(child, 'exit')));
	});

	/** Reads a file in a new host, which runs `first` before that and `last` after, and prints `printed` as it exits. */
	function inNewHost(printed, { first = '', last = '' } = {}) {
		const compiled = (path) => new URL(`../../../../dist/${path}`, import.meta.url).href;
		const script = `
			import { inProcess } from '${compiled('utility/reading/process/pools.js')}';
			import { drawn, pdfFile } from '${compiled('benchmarks/soak/pdfFile.js')}';
			import { subscribe } from 'node:diagnostics_channel';
			let child;
			subscribe('child_process', (message) => (child = message.process));
			${first};
			const { body } = await inProcess('pdf', pdfFile(['odd ' + drawn('a')]), new AbortController().signal);
			${last};
			process.on('exit', () => console.log(${printed}));`;
		return promisify(execFile)(process.execPath, ['--input-type=module', '-e', script]);
	}

	it("writes nothing to the host's output, and does not keep the host alive", async () => {
		expect(await inNewHost('body.at(-1), child.killed')).to.deep.equal({ stdout: 'a false\n', stderr: '' });
	});

	it('reads in a process that ends itself when it loses its host', async () => {
		const { stdout } = await inNewHost('child.signalCode, child.killed', { last: 'child.ref(); child.disconnect()' });
		// `killed` would mean that the host had to end it.
		expect(stdout).to.equal('SIGKILL false\n');
	});

	it("reads in a process that has none of the host's variables, and can run no text as code", async () => {
		// A process that inherited this would not start.
		const first = "process.env.NODE_OPTIONS = '--no-such'";
		const { stdout } = await inNewHost('body.at(-1), child.spawnargs[1]', { first });
		expect(stdout).to.equal('a --disallow-code-generation-from-strings\n');
	});
});
