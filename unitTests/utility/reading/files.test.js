import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { drawn, pdfFile } from '../../../benchmarks/soak/pdfFile.ts';
import { failure, toolWith } from '../../support/network.js';
import { endless, page, reply, serve, stopServers } from '../../support/servers.js';
import {
	excelFile,
	line,
	openDocument,
	paragraph,
	run,
	shape,
	slide,
	slidesFile,
	wordFile,
	zip,
} from './office/files.js';

const TOKEN = 'tok_9f8e7d6c5b4a';
const WORD = 'application/vnd.openxmlformats-officedocument.wordprocessingml.document';
const typed = (type, body) => reply(body, { 'content-type': type });
const read = async (handler, args) => toolWith().call((await serve(handler)).url(), args);

async function readSignedIn(handler, args) {
	const { host, url } = await serve(handler);
	return toolWith({ allow: [host], credentials: [{ host, type: 'bearer', token: TOKEN }] }).call(url(), args);
}

describe('a file', function () {
	this.timeout(30_000);
	afterEach(stopServers);
	const letter = wordFile(paragraph(run('Take ') + run('five', '<w:b/>') + run(' days')));

	for (const type of [WORD, 'application/octet-stream', 'application/zip', 'application/msword', 'text/html']) {
		it(`of Word or Excel is read as ${type}`, async () => {
			expect((await read(typed(type, letter))).body).to.equal('Take **five** days');
			expect((await read(typed(type, excelFile({ A: [[1, 2]] })), { format: 'text' })).body).to.equal('## A\n\n1\t2');
		});
	}

	it('of PowerPoint or OpenDocument is known by its first bytes, and a book is not', async () => {
		const untyped = (bytes) => read(typed('application/octet-stream', bytes));
		expect((await untyped(slidesFile([slide(shape(line('Up')))]))).body).to.equal('## Slide 1\n\nUp');
		expect((await untyped(openDocument('text', '<text:p>Reply</text:p>'))).body).to.equal('Reply');
		const book = zip({ mimetype: [Buffer.from('application/epub+zip'), { level: 0 }] });
		expect((await failure(untyped(book), { code: 'unsupported_content_type' })).reason).to.equal(undefined);
	});

	it('of Excel that is cut names its last row and the sheets that it lacks, without a secret', async () => {
		const file = excelFile({ A: Array(170).fill(['a'.repeat(30_000), 1]), Costs: [[1]], [TOKEN]: [[1]] });
		const { note, truncated } = await readSignedIn(typed('application/zip', file));
		expect(truncated).to.equal(true);
		expect(note)
			.to.match(/166 of 170.*Costs/)
			.and.not.include(TOKEN);
	});

	it('of Word is searched across its markup, and read again in another format', async () => {
		const { call } = toolWith();
		const { ref, matches } = await call((await serve(typed(WORD, letter))).url(), { find: 'take five days' });
		expect(matches).to.have.length(1);
		expect((await call(undefined, { ref, format: 'text' })).body).to.equal('Take five days');
	});

	it('of Office says why it cannot be read', async () => {
		const bomb = zip({ 'word/document.xml': Buffer.alloc(65e6, ' ') });
		expect((await failure(read(typed(WORD, bomb)), { reason: 'office_expands' })).message).to.include('64 MB');
		await failure(read(typed(WORD, letter), { maxBytes: 200 }), { reason: 'office_too_large' });
		await failure(read(typed(WORD, Buffer.from('d0cf11e0a1b11ae100', 'hex'))), { reason: 'office_password' });
	});

	it('of Excel says when it shows formulas in place of results', async () => {
		const { note } = await read(typed('application/zip', excelFile({ A: [[['', '<f>B1</f>']]] })));
		expect(note).to.equal('1 cell shows its formula, since the file holds no result.');
	});

	it('that is any other archive is refused, and not downloaded', async () => {
		const server = await serve(
			endless({ 'content-type': 'application/zip' }, 200, zip({ 'a.bin': randomBytes(9999) }))
		);
		const error = await failure(toolWith().call(server.url()), { code: 'unsupported_content_type' });
		expect(error.message).to.include('reads only text');
		await server.closed();
	});

	it("loses a secret that its runs held apart, and one in a PDF's link", async () => {
		const split = wordFile(paragraph(run(TOKEN.slice(0, 9)) + run(TOKEN.slice(9))));
		expect((await readSignedIn(typed(WORD, split), { format: 'text' })).body).to.equal('(redacted)');
		const link = `/Annots [<< /Subtype /Link /Rect [60 716 200 732] /A << /S /URI /URI (https://a.test/${TOKEN}) >> >>]`;
		const pdf = typed('application/pdf', pdfFile([drawn('Apply')], { page: link }));
		const href = 'https://a.test/(redacted)';
		expect((await readSignedIn(pdf)).body).to.equal(`## Page 1\n\n[Apply](${href})`);
		expect((await readSignedIn(pdf, { format: 'links' })).links).to.deep.equal([{ text: 'Apply', href }]);
	});
});

describe('a gzipped file', function () {
	this.timeout(30_000);
	afterEach(stopServers);
	const packed = (content, type = 'application/x-gzip') => typed(type, gzipSync(content));

	it('is read as what it holds', async () => {
		for (const type of ['application/x-gzip', 'application/gzip', 'application/octet-stream', 'text/xml'])
			expect((await read(packed('<urlset>Köln</urlset>', type))).body).to.equal('<urlset>Köln</urlset>');
		expect((await read(packed('{"a":1}\n{"a":2}'), { select: 'sum([].a)' })).body).to.equal('3');
		expect((await read(packed('<html><h1>Hi'))).body).to.equal('# Hi');
		expect((await read(packed(pdfFile([drawn('Hi')])))).body).to.equal('## Page 1\n\nHi');
	});

	it('is cut at maxBytes, however far it expands', async () => {
		const bomb = Buffer.concat(Array(100).fill(gzipSync(Buffer.alloc(1e6, 'a'))));
		const result = await read(typed('application/gzip', bomb), { maxBytes: 200_000 });
		expect(result).to.include({ totalChars: 200_000, truncated: true });
	});

	it('is refused when it is damaged, or holds no text', async () => {
		await failure(read(typed('application/gzip', gzipSync('hello').subarray(0, 14))), { reason: 'gzip_damaged' });
		await failure(read(packed(gzipSync('hello'))), { reason: 'gzip_damaged' });
		await failure(read(packed(Buffer.alloc(99))), { code: 'unsupported_content_type' });
	});

	it('is scrubbed before it is cut or parsed', async () => {
		const text = `{"a":"${'.'.repeat(999)}${TOKEN}"}`;
		expect((await readSignedIn(packed(text), { select: 'a[-4:]' })).body).to.equal('"ted)"');
		expect((await readSignedIn(packed(text), { maxBytes: 1015 })).body).to.match(/\.\(redacted\)$/);
	});

	it('is refused where the cut falls in its packed bytes alone', async () => {
		const padded = Buffer.concat([gzipSync(TOKEN.slice(0, -1)), ...Array(999).fill(gzipSync('')), gzipSync('a')]);
		await failure(readSignedIn(typed('application/gzip', padded), { maxBytes: 999 }), { reason: 'gzip_too_large' });
	});
});

describe('JSON that is labelled as HTML', () => {
	afterEach(stopServers);

	it('comes back unchanged, and a page that only starts like it does not', async () => {
		for (const text of ['{"rule":"a<b and c_d"}', ' [\n{"a":"<p>b</p>"}]', '["a<b"]', '[1,"a<b"]', '"a<b"'])
			expect((await read(page(text))).body).to.equal(text);
		for (const html of ['[1] <b>a</b>', '{"a":1}<p><b>a</b></p>', '"Hi" <b>a</b>', '{{name}} <b>a</b>'])
			expect((await read(page(html))).body).to.include('**a**');
	});
});
