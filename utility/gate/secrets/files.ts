import { closeSync, constants, fstatSync, openSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { oneLine, shorten } from '../../text.ts';
import { codeOf } from '../../values.ts';

/** Thrown with the rest of a sentence that starts with the setting. */
export class FileError extends Error {
	constructor(path: string, problem: string) {
		// What does not start like a path may be the secret itself, in the wrong field.
		const file = /^(?:[/.~]|[a-z]:\\)/i.test(path)
			? `the file ${oneLine(shorten(path, 300))}, which`
			: `a file in ${process.cwd()} that`;
		super(`names ${file} ${problem}`);
	}
}

/** The text of a regular file, and when it was written. */
export function readSmallFile(path: string, maxBytes: number, fullPath = path): { text: string; writtenAt: number } {
	let descriptor: number | undefined;
	try {
		// Opening a FIFO would otherwise wait for a writer.
		descriptor = openSync(fullPath, constants.O_RDONLY | constants.O_NONBLOCK);
		const stats = fstatSync(descriptor);
		if (!stats.isFile()) throw new FileError(path, 'is not a regular file');
		if (stats.size > maxBytes) throw new FileError(path, `is over ${maxBytes} bytes`);
		return { text: new TextDecoder().decode(readFileSync(descriptor)), writtenAt: stats.mtimeMs };
	} catch (error) {
		if (error instanceof FileError) throw error;
		throw new FileError(path, codeOf(error) === 'ENOENT' ? 'does not exist' : `cannot be read (${codeOf(error)})`);
	} finally {
		if (descriptor !== undefined) closeSync(descriptor);
	}
}

const MAX_SECRET_BYTES = 65_536;
/** A file that is younger may be half written. */
const SETTLES_IN_MS = 500;

/** A file that holds one secret, and that something else may replace at any time. */
export class SecretFile {
	readonly #path: string;
	readonly #fullPath: string;
	#secret: string | undefined;
	#waited = false;

	constructor(path: string) {
		this.#path = path;
		this.#fullPath = resolve(path);
	}

	/** A change that is only moments old is left for the next read. */
	read(): string {
		const { text, writtenAt } = readSmallFile(this.#path, MAX_SECRET_BYTES, this.#fullPath);
		if (text.trim() === '') throw new FileError(this.#path, 'is empty');
		const secret = text.replace(/(?<![\r\n])[\r\n]+$/, '');
		const fresh = secret !== this.#secret && Math.abs(Date.now() - writtenAt) < SETTLES_IN_MS;
		this.#waited = fresh && !this.#waited && this.#secret !== undefined;
		if (!this.#waited) this.#secret = secret;
		return this.#secret!;
	}
}
