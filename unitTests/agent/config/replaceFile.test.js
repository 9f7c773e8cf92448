import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { replaceFile } from '../../../agent/config/replaceFile.ts';
import { tempFolder } from '../support/tempFolder.js';

const NOBODY = 65534;

/** No file mode stops root. */
function withoutRoot(work) {
	const uid = process.geteuid();
	if (uid === 0) process.seteuid(NOBODY);
	try {
		work();
	} finally {
		process.seteuid(uid);
	}
}

describe('replaceFile', () => {
	const folder = tempFolder();

	it('writes in place, after a backup, where nothing can be renamed onto the file', () => {
		const path = folder.write('config.yaml', 'a longer text');
		const backups = join(folder.path, 'backup');
		fs.mkdirSync(backups);
		for (const writable of [path, backups]) fs.chmodSync(writable, 0o777);
		fs.chmodSync(folder.path, 0o555);
		try {
			withoutRoot(() => replaceFile(path, 'new'));
		} finally {
			fs.chmodSync(folder.path, 0o700);
		}
		expect(fs.readFileSync(path, 'utf8')).to.equal('new');
		expect(fs.readFileSync(join(backups, fs.readdirSync(backups)[0]), 'utf8')).to.equal('a longer text');
	});
});
