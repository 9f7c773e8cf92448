import { expect } from 'chai';
import { toolWith } from '../../../support/network.js';
import { reply, serve, stopServers } from '../../../support/servers.js';

const towns = (row, count = 400) =>
	Array.from({ length: count }, (_, index) => row(`Town${index}x`, index * 7, index * 11));
const joined =
	(delimiter) =>
	(...cells) =>
		cells.join(delimiter);

async function found(text, type, args, path) {
	const { url } = await serve(reply(text, { 'content-type': type }));
	return toolWith().call(url(path), { find: 'Town250x', ...args });
}

/** The lines under the first offset. */
const linesOf = ({ body }) => body.split(/\r\n|\r|\n/).slice(1);

describe('find in a table', () => {
	afterEach(stopServers);

	for (const [what, type, delimiter, lineEnd, above, path] of [
		['a CSV', 'text/csv', ',', '\n', []],
		['one with semicolons and a hint for Excel', 'text/csv', ';', '\r\n', ['sep=;']],
		['one under a title', 'text/csv', ',', '\r', ['Vital statistics,,', ',,']],
		['one under comments', 'text/plain', ',', '\n', ['# Made in May, by Ann, for Bo', '#'], '/towns.csv?v=2'],
		['one with tabs', 'text/tab-separated-values', '\t', '\n', []],
		['one that nothing calls a CSV', 'application/octet-stream', '|', '\n', []],
	]) {
		it(`gives whole rows of ${what}, under their names`, async () => {
			const names = ['town', 'births', 'deaths'].join(delimiter);
			const rows = towns(joined(delimiter));
			const [first, ...rest] = linesOf(await found([above, names, rows].flat().join(lineEnd), type, {}, path));
			expect(first).to.equal(names);
			expect(rest).to.include(rows[250]);
			expect(rows).to.include.members(rest);
		});
	}

	it('takes a quoted line break for part of its row, and a stray quote for a character', async () => {
		const row = `7,"${'long, ""quoted""\n# line\n'.repeat(40)}Town250x\nend",9`;
		const { body } = await found(
			`id,text,n\n1,"5 inch,2\n${towns(joined(',')).slice(0, 99).join('\n')}\n${row}\n`,
			'text/csv'
		);
		expect(body.slice(body.indexOf('\n') + 1)).to.equal(`id,text,n\n${row}`);
	});

	it('gives long names once, and says when there is room for only part of a row', async () => {
		const wide = (cell) => Array.from({ length: 300 }, (_, index) => `${cell}${index}`).join();
		const text = ['name', 'a', 'hit', 'b', 'hit', 'c'].map(wide).join('\n');
		const { body } = await found(text, 'text/csv', { find: 'hit150' });
		expect(body.split('\n').filter((line) => line.includes(','))).to.deep.equal(['name', 'hit', 'hit'].map(wide));
		expect((await found(text, 'text/csv', { find: 'hit150', maxChars: 500 })).body).to.match(/^\[offset \d+, part/);
	});

	it("gives the names of the match's own table, and no row of another", async () => {
		const table = (names, rows) => `<table><tr><th>${names.join('<th>')}${rows.join('')}</table>`;
		const rows = towns((...cells) => `<tr><td>${cells.join('<td>')}`);
		const html = `<h2>Towns</h2>${table(['Old', 'A', 'B'], rows.slice(0, 250))}${table(['Town', 'Births', 'Deaths'], rows.slice(250))}`;
		for (const find of ['Town250x', 'Town300x']) {
			const lines = linesOf(await found(html, 'text/html', { find, format: 'markdown' })).filter(Boolean);
			expect(lines.slice(0, 3)).to.deep.equal(['## Towns', '| Town | Births | Deaths |', '| --- | --- | --- |']);
			for (const line of lines.slice(3)) expect(line).to.match(/^\| Town\d+x \| \d+ \| \d+ \|$/);
		}
	});

	it('gives no row of the table just above', async () => {
		const { body } = await found('|a|b|\n|-|-|\n|old|1|\n\n|c|d|\n|-|-|\n|Town250x|2|', 'text/markdown');
		expect(body.slice(body.indexOf('\n') + 1)).to.equal('|c|d|\n|-|-|\n|Town250x|2|');
	});

	it('gives both rows of names that take two', async () => {
		for (const names of [
			['Place,People,', 'town,births,deaths'],
			['town,births,births', ',2030,2031'],
		]) {
			const lines = linesOf(await found([...names, ...towns(joined(','))].join('\n'), 'text/csv'));
			expect(lines.filter((line) => !/^Town2\d\dx/.test(line))).to.deep.equal(names);
		}
	});

	it('takes no prose or log for a table', async () => {
		for (const line of [(town) => `Well, that was ${town}.`, (town) => `2031-05-04 10:00:00,123 ${town}`])
			expect((await found(towns(line).join('\n'), 'text/plain')).body).to.not.include('Town0x');
	});
});
