import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { tempFolder } from '../support/tempFolder.js';

const NOBODY = 65534;
const MODULE = new URL('../../../dist/agent/config/write/replaceFile.js', import.meta.url);
const TOO_LARGE = 'x'.repeat(10_000);
const isRoot = process.geteuid() === 0;

describe('replaceFile', () => {
	const folder = tempFolder();
	let path, backups;
	const text = () => fs.readFileSync(path, 'utf8');
	beforeEach(() => {
		path = folder.write('config.yaml', 'a longer text');
		fs.mkdirSync((backups = join(folder.path, 'backup')));
	});

	/** In a process that can write small files only, as on a disk that is nearly full. Gives what it says of a failure. */
	function replace(newText, first = '') {
		const program = `const { replaceFile } = await import('${MODULE.href}'); ${first}; replaceFile(...process.argv.slice(1))`;
		const command = [process.execPath, '--input-type=module', '-e', program, path, newText];
		return spawnSync('sh', ['-c', 'ulimit -f 2; exec "$@"', 'sh', ...command], { encoding: 'utf8' }).stderr;
	}

	function replaceInLockedFolder(newText) {
		for (const writable of [path, backups]) fs.chmodSync(writable, 0o777);
		fs.chmodSync(folder.path, 0o555);
		// No file mode stops root.
		const failure = replace(newText, isRoot ? `process.seteuid(${NOBODY})` : '');
		fs.chmodSync(folder.path, 0o700);
		return failure;
	}

	it('does not touch the file, and leaves no part of the new one, when the disk is full', () => {
		const { mtimeMs } = fs.statSync(path);
		expect(replace(TOO_LARGE)).to.include('EFBIG');
		expect(fs.statSync(path)).to.include({ mtimeMs });
		expect(fs.readdirSync(folder.path)).to.have.members(['backup', 'config.yaml']);
	});

	it('writes in place, after a backup, where nothing can be renamed onto the file', () => {
		expect(replaceInLockedFolder('new')).to.equal('');
		expect(text()).to.equal('new');
		expect(fs.readFileSync(join(backups, fs.readdirSync(backups)[0]), 'utf8')).to.equal('a longer text');
	});

	it('puts the old text back when a write in place fails halfway', () => {
		expect(replaceInLockedFolder(TOO_LARGE)).to.include('EFBIG');
		expect(text()).to.equal('a longer text');
	});

	(isRoot ? it : it.skip)("keeps the file's owner when root writes it", () => {
		fs.chownSync(path, NOBODY, NOBODY);
		expect(replace('new')).to.equal('');
		expect(fs.statSync(path)).to.include({ uid: NOBODY, gid: NOBODY, size: 3 });
	});
});
