import { constants, createGunzip } from 'node:zlib';
import { kindOf, type ContentKind } from './contentKind.ts';
import type { MediaType } from './mediaType.ts';

interface Body {
	type: MediaType;
	kind: ContentKind;
	bytes: Buffer;
}

/** Up to one byte past `maxBytes`. zlib works off the event loop. */
async function gunzip(bytes: Buffer, maxBytes: number, finishFlush: number): Promise<Buffer> {
	const chunks: Buffer[] = [];
	let length = 0;
	for await (const chunk of createGunzip({ chunkSize: 65_536, finishFlush }).end(bytes) as AsyncIterable<Buffer>) {
		chunks.push(chunk);
		if ((length += chunk.length) > maxBytes) break;
	}
	return Buffer.concat(chunks, Math.min(length, maxBytes + 1));
}

/**
 * A gzipped file as if its content had been sent, and so to be scrubbed and cut like any other. It stays of the kind
 * `gzip` when it is damaged, or was cut at a place in its content that nobody chose.
 */
export async function gunzipped<Given extends Body>(body: Given, maxBytes: number): Promise<Given> {
	if (body.kind !== 'gzip') return body;
	const cut = body.bytes.length > maxBytes;
	const bytes = await gunzip(body.bytes, maxBytes, cut ? constants.Z_SYNC_FLUSH : constants.Z_FINISH).catch(() => {});
	if (!bytes || (cut && bytes.length <= maxBytes)) return body;
	return { ...body, bytes, kind: kindOf(body.type, bytes) };
}
