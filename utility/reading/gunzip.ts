import { constants, createGunzip } from 'node:zlib';

/**
 * A gzipped file's content, up to one byte past `maxBytes`, or undefined when it is damaged. `cut` says that the file
 * itself is known to end early. zlib works off the event loop.
 */
export async function gunzipFile(bytes: Buffer, maxBytes: number, cut: boolean): Promise<Buffer | undefined> {
	const stream = createGunzip({ chunkSize: 64 * 1024, finishFlush: cut ? constants.Z_SYNC_FLUSH : constants.Z_FINISH });
	const chunks: Buffer[] = [];
	let length = 0;
	try {
		for await (const chunk of stream.end(bytes) as AsyncIterable<Buffer>) {
			chunks.push(chunk);
			if ((length += chunk.length) > maxBytes) break;
		}
	} catch {
		return undefined;
	}
	return Buffer.concat(chunks, Math.min(length, maxBytes + 1));
}
