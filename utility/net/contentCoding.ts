import { pipeline, type Transform } from 'node:stream';
import zlib from 'node:zlib';
import type { Exchange } from './exchange.ts';

export type Bytes = AsyncIterableIterator<Buffer>;

const MAX_CODINGS = 2;
/** Each piece of output is a trip through the thread pool. */
const OUTPUT = { chunkSize: 128 * 1024 };
/** Room for a compressor that flushes often, and for what is read ahead of the decoder. */
const INPUT_SLACK_BYTES = 1024 * 1024;
const ONE_STEP_INPUT_BYTES = 128 * 1024;
const ONE_STEP_OUTPUT_BYTES = 256 * 1024;

const DECODERS = new Map<string, (firstByte: number) => Transform>([
	['gzip', () => zlib.createGunzip(OUTPUT)],
	['x-gzip', () => zlib.createGunzip(OUTPUT)],
	// Servers send this coding with and without the zlib wrapper, whose first byte names method 8.
	['deflate', (firstByte) => ((firstByte & 0x0f) === 8 ? zlib.createInflate(OUTPUT) : zlib.createInflateRaw(OUTPUT))],
	['br', () => zlib.createBrotliDecompress(OUTPUT)],
]);

async function* decode(exchange: Exchange, source: Bytes, coding: string, maxBytes: number): Bytes {
	const first = await source.next();
	if (first.done) return;
	const createDecoder = DECODERS.get(coding);
	if (!createDecoder) {
		throw new Error(
			`its Content-Encoding${/^[\w-]{1,12}$/.test(coding) ? `, ${coding},` : ''} is not gzip, deflate or br`
		);
	}

	// Input is capped too, because endless empty blocks decode to nothing.
	async function* capped(): Bytes {
		let bytes = 0;
		for (let read = first; !read.done; read = await source.next()) {
			if (bytes > maxBytes * 2 + INPUT_SLACK_BYTES)
				throw new Error('its compressed body is far larger than its content');
			bytes += read.value.length;
			yield read.value;
		}
	}

	const decoder = createDecoder(first.value[0]!);
	exchange.stopDecoding = (error) => decoder.destroy(error);
	try {
		// An error reaches the reader of the decoder, which leaves the callback nothing to do.
		yield* pipeline(capped, decoder, () => {});
	} finally {
		void source.return?.();
	}
}

/** The body, decompressed only as fast as it is read. */
export function decodedBody(exchange: Exchange, maxBytes: number): Bytes {
	const header = exchange.headers['content-encoding'];
	if (header === undefined) return exchange;
	const codings = String(header)
		.toLowerCase()
		.split(',')
		.map((coding) => coding.trim())
		.filter((coding) => coding !== '' && coding !== 'identity');
	if (codings.length > MAX_CODINGS) {
		throw new Error(`its Content-Encoding lists ${codings.length} codings, and at most ${MAX_CODINGS} are undone`);
	}
	return codings.reduceRight<Bytes>((source, coding) => decode(exchange, source, coding, maxBytes), exchange);
}

/**
 * The body, for a reader that wants all of it. A small gzip body is decompressed in one step, which takes about a
 * millisecond at most and saves a stream and its trips through the thread pool.
 */
export function wholeBody(exchange: Exchange, maxBytes: number): Bytes {
	const { 'content-encoding': coding, 'content-length': length } = exchange.headers;
	const small = coding === 'gzip' && Number(length) <= Math.min(ONE_STEP_INPUT_BYTES, maxBytes);
	return small ? gunzipInOneStep(exchange, maxBytes) : decodedBody(exchange, maxBytes);
}

async function* gunzipInOneStep(exchange: Exchange, maxBytes: number): Bytes {
	const input = Buffer.allocUnsafe(Number(exchange.headers['content-length']));
	let length = 0;
	for await (const chunk of exchange) length += chunk.copy(input, length);
	if (length === 0) return;
	const bytes = input.subarray(0, length);
	// The trailer states the size. A false one, like any other fault, is left to the stream.
	const size = length >= 4 ? bytes.readUInt32LE(length - 4) : Infinity;
	const output = size <= ONE_STEP_OUTPUT_BYTES ? gunzipOfSize(bytes, size) : undefined;
	if (output) yield output;
	else yield* decode(exchange, only(bytes), 'gzip', maxBytes);
}

function gunzipOfSize(bytes: Buffer, size: number): Buffer | undefined {
	try {
		return zlib.gunzipSync(bytes, { chunkSize: size + zlib.constants.Z_MIN_CHUNK, maxOutputLength: size });
	} catch {
		return undefined;
	}
}

async function* only(bytes: Buffer): Bytes {
	yield bytes;
}
