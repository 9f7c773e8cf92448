import { fork } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism, cpus } from 'node:os';
import { Argument, program } from 'commander';
import { loadPages } from './bench/pages.ts';
import { printHeading, rounded } from './bench/report.ts';
import { ROWS } from './bench/rows.ts';
import { makeCertificate, pemFile } from './certificate.ts';
import { messageOf } from '../utility/values.ts';

const names = Object.keys(ROWS);
program
	.name('npm run bench --')
	.description('Measures http_fetch beside its peers. A wrong reply fails the run; a missed target does not.')
	.addArgument(new Argument('[rows...]', 'the rows to run').choices(names).default(names, 'all'))
	.option('--pages <folder>', 'HTML files to convert, in place of generated pages')
	.parse();
const [chosen] = program.processedArgs as [string[]];
const { pages: folder } = program.opts<{ pages?: string }>();

function describePages(): string {
	try {
		const pages = loadPages(folder);
		const megabytes = rounded(Buffer.byteLength(pages.join('')) / 1e6);
		return `${pages.length} ${folder === undefined ? 'generated' : 'saved'} pages, ${megabytes} MB`;
	} catch (error) {
		return program.error(`error: ${messageOf(error)}`);
	}
}

console.log(`Node ${process.version}; ${availableParallelism()} cores of ${cpus()[0]?.model}; ${describePages()}\n`);
printHeading();
// Native fetch can be given an authority only this way. The server finds its key in the same file.
const { cert, key } = makeCertificate(['localhost']);
const env = { ...process.env, NODE_EXTRA_CA_CERTS: pemFile(cert + key) };
for (const name of chosen) {
	// A process a row, so that none inherits another's heap, compiled code or peak memory.
	const row = fork(new URL('bench/runRow.js', import.meta.url), folder === undefined ? [name] : [name, folder], {
		env,
	});
	const [code] = await once(row, 'exit');
	if (code !== 0) process.exitCode = 1;
}
