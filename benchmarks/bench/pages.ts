import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { generatedPages } from './generatedPages.ts';

/** The HTML files of a folder, read as UTF-8. Without a folder, generated pages. */
export function loadPages(folder: string | undefined): string[] {
	if (folder === undefined) return generatedPages();
	const names = readdirSync(folder).filter((name) => /\.html?$/i.test(name));
	if (names.length === 0) throw new Error(`${folder} holds no .html file`);
	return names.sort().map((name) => readFileSync(join(folder, name), 'utf8'));
}

/** As many whole pages as fit in `bytes`, end to end. A page cut short could hide all that follows it. */
export function joinPages(pages: readonly string[], bytes: number): string {
	let joined = '';
	for (let room = bytes, before = Infinity; room < before;) {
		before = room;
		for (const page of pages) {
			const size = Buffer.byteLength(page);
			if (size > room) continue;
			joined += page;
			room -= size;
		}
	}
	if (joined === '') throw new Error(`no page is under ${bytes} bytes`);
	return joined;
}
