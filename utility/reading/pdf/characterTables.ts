// cmaps.zip holds Adobe's tables for Chinese, Japanese and Korean fonts, with their LICENSE. They are unchanged from
// pdfjs-dist 5.6.205, which is too large to depend on. To make it anew: `zip -9 -j cmaps.zip pdfjs-dist/cmaps/*`.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { unzipSync } from 'fflate';

/** A PDF chooses the name, which is only ever compared with those in the archive. */
export function characterTable(filename: string): Uint8Array | undefined {
	const archive = readFileSync(createRequire(import.meta.url).resolve('#cmaps'));
	return Object.values(unzipSync(archive, { filter: ({ name }) => name === filename }))[0];
}
