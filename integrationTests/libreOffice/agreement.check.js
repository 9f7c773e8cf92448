// LibreOffice writes documents and reads them back, and we must read the same. It needs `soffice` and `pdftotext`.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import fc from 'fast-check';
import { readOffice } from '../../utility/reading/office/readOffice.ts';
import { comparePages, compareSheets } from './compare.js';
import { SOURCES } from './sources.js';

const FILES_OF_A_KIND = 10;
/** UTF-8, cells as they are shown, and a file for each sheet. */
const CSV = 'csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1';

describe('files that LibreOffice wrote', function () {
	this.timeout(300_000);
	let folder;
	before(() => (folder = mkdtempSync(join(tmpdir(), 'libreoffice-'))));
	after(() => rmSync(folder, { recursive: true }));

	const run = (command, ...args) => execFileSync(command, args, { cwd: folder, encoding: 'utf8', stdio: 'pipe' });
	const convert = (to, names) =>
		run(
			'soffice',
			`-env:UserInstallation=${pathToFileURL(join(folder, 'profile')).href}`,
			'--headless',
			'--convert-to',
			to,
			...names
		);

	for (const [extension, { formats, source }] of Object.entries(SOURCES)) {
		for (const format of formats) {
			it(`read as it reads them: .${format}`, async () => {
				const names = fc.sample(source, { seed: 1, numRuns: FILES_OF_A_KIND, unbiased: true }).map((text, at) => {
					writeFileSync(join(folder, `${format}${at}.${extension}`), text);
					return format + at;
				});
				convert(
					format,
					names.map((name) => `${name}.${extension}`)
				);
				convert(
					extension === 'fods' ? CSV : 'pdf',
					names.map((name) => `${name}.${format}`)
				);
				const results = [];
				for (const name of names) {
					const bytes = readFileSync(join(folder, `${name}.${format}`));
					const { body } = await readOffice({ bytes, format: 'text', url: 'https://a.test/' });
					const sheets = readdirSync(folder)
						.filter((file) => file.startsWith(`${name}-`))
						.sort();
					results.push(
						extension === 'fods'
							? compareSheets(
									sheets.map((file) => readFileSync(join(folder, file), 'utf8')),
									body
								)
							: comparePages(run('pdftotext', '-raw', `${name}.pdf`, '-'), body)
					);
				}
				const agreeing = results.filter(({ count, differences }) => count > 0 && differences.length === 0).length;
				const compared = results.reduce((sum, { count }) => sum + count, 0);
				console.log(`    .${format}: ${agreeing} of ${names.length} files agree, in ${compared} cells or lines`);
				expect(results.flatMap(({ differences }) => differences).slice(0, 20)).to.deep.equal([]);
				expect(agreeing).to.equal(names.length);
			});
		}
	}
});
