// cmaps.zip is the `cmaps` folder of pdfjs-dist 5.6.205, unchanged: Adobe's tables for Chinese, Japanese and Korean
// fonts, under the licence that it holds. That package is too large to depend on for them.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { unzipSync } from 'fflate';

/** A PDF chooses the name, which is only ever compared with those in the archive. */
export function characterTable(filename: string): Uint8Array | undefined {
	const archive = readFileSync(createRequire(import.meta.url).resolve('#cmaps'));
	return Object.values(unzipSync(archive, { filter: ({ name }) => name === filename }))[0];
}
