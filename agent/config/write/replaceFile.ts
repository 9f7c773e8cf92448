import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { codeOf } from '../../../utility/values.ts';

/** A bind-mounted file cannot be renamed onto, and a writable file can stand in a folder that is not. */
const CANNOT_RENAME = new Set(['EBUSY', 'EXDEV', 'EACCES', 'EPERM', 'EROFS']);

export function assertWritable(path: string): void {
	// Root could write it anyway, and the mode still says that its owner wants it left alone.
	if ((fs.statSync(path).mode & 0o222) === 0) throw new Error('the file is read-only');
	fs.accessSync(path, fs.constants.W_OK);
}

function renameOnto(path: string, text: string): void {
	const { mode, uid, gid } = fs.statSync(path);
	const temporary = `${path}.${randomUUID()}.tmp`;
	try {
		fs.writeFileSync(temporary, text, { mode: 0o600, flag: 'wx', flush: true });
		fs.chownSync(temporary, uid, gid);
		fs.chmodSync(temporary, mode);
		fs.renameSync(temporary, path);
	} finally {
		fs.rmSync(temporary, { force: true });
	}
}

function writeInPlace(path: string, text: string, backup: string): void {
	try {
		fs.writeFileSync(path, text, { flush: true });
	} catch (error) {
		fs.writeFileSync(path, fs.readFileSync(backup), { flush: true });
		throw error;
	}
}

/** Copies the file into the `backup` folder beside it, as Harper does, and then replaces it in one step. */
export function replaceFile(path: string, text: string): void {
	assertWritable(path);
	const folder = join(dirname(path), 'backup');
	const stamp = new Date().toISOString().replaceAll(':', '-');
	const backup = join(folder, `${stamp}-${randomUUID().slice(0, 8)}-${basename(path)}.bak`);
	fs.mkdirSync(folder, { recursive: true });
	fs.copyFileSync(path, backup, fs.constants.COPYFILE_EXCL);
	try {
		renameOnto(fs.realpathSync(path), text);
	} catch (error) {
		if (!CANNOT_RENAME.has(codeOf(error) ?? '')) throw error;
		writeInPlace(path, text, backup);
	}
}
