import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives each test of a suite an empty folder. */
export function tempFolder() {
	const folder = {
		write(name, text, options) {
			writeFileSync(join(folder.path, name), text, options);
			return join(folder.path, name);
		},
	};
	beforeEach(() => (folder.path = mkdtempSync(join(tmpdir(), 'agent-'))));
	afterEach(() => rmSync(folder.path, { recursive: true }));
	return folder;
}
