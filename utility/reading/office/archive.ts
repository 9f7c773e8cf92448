import { Unzip, UnzipInflate, zipSync } from 'fflate';
import { MAX_OFFICE_MEGABYTES } from './types.ts';

export type Parts = Record<string, Uint8Array>;

/** It inflates to 16 MB at most. */
const STEP_BYTES = 16 * 1024;
const XML_PART = /\.(?:xml|rels)$/i;

/** The XML of a file, or undefined when there is too much. It counts what comes out: the sizes in a file can lie. */
export function unpack(bytes: Uint8Array): Parts | undefined {
	const parts: Parts = Object.create(null);
	let room = MAX_OFFICE_MEGABYTES * 1e6;
	let unfinished = 0;
	const archive = new Unzip((file) => {
		if (!XML_PART.test(file.name)) return;
		const chunks: Uint8Array[] = [];
		unfinished++;
		file.ondata = (error, chunk, final) => {
			if (error) throw error;
			room -= chunk.length;
			chunks.push(chunk);
			if (!final) return;
			parts[file.name.replaceAll('\\', '/')] = Buffer.concat(chunks.splice(0));
			unfinished--;
		};
		file.start();
	});
	archive.register(UnzipInflate);
	for (let at = 0; at < bytes.length && room >= 0; at += STEP_BYTES)
		archive.push(bytes.subarray(at, at + STEP_BYTES), at + STEP_BYTES >= bytes.length);
	if (room < 0) return undefined;
	if (unfinished > 0) throw new Error('the file ends too soon');
	return parts;
}

/** For a library, which then has nothing to inflate. The parts are given up, to free their memory. */
export function repack(parts: Parts): Buffer {
	const { buffer, byteOffset, length } = zipSync(parts, { level: 0 });
	for (const name of Object.keys(parts)) delete parts[name];
	return Buffer.from(buffer, byteOffset, length);
}

export function textOf(part: Uint8Array | undefined): string {
	return new TextDecoder().decode(part);
}
