import { pipeline, type Transform } from 'node:stream';
import zlib from 'node:zlib';
import { codeOf } from '../../values.ts';
import type { Exchange } from './exchange.ts';

export type Bytes = AsyncIterableIterator<Buffer>;

const MAX_CODINGS = 2;
/** Each piece of output is a trip through the thread pool. */
const OUTPUT = { chunkSize: 128 * 1024 };
/** Room for a compressor that flushes often, and for what is read ahead of the decoder. */
const INPUT_SLACK_BYTES = 1024 * 1024;
/** A body up to this size is kept while it is decoded, to be read again if it turns out to lack its checksum. */
const MAX_KEPT_INPUT_BYTES = 16 * 1024 * 1024;
const ONE_STEP_INPUT_BYTES = 128 * 1024;
const ONE_STEP_OUTPUT_BYTES = 256 * 1024;

interface Decoder {
	stream: Transform & zlib.Zlib;
	/** For a deflate stream in a wrapper that ends in a checksum. */
	wrapper?: { headerLength(input: Buffer): number; trailerLength: number };
}

/** RFC 1952, section 2.3: ten bytes, and then the fields that the flags name. */
function gzipHeaderLength(input: Buffer): number {
	const flags = input[3] ?? 0;
	let length = 10;
	if (flags & 4) length += 2 + (input[10] ?? 0) + (input[11] ?? 0) * 256;
	for (const textFlag of [8, 16]) if (flags & textFlag) length = input.indexOf(0, length) + 1 || input.length;
	return flags & 2 ? length + 2 : length;
}

const gunzip = (): Decoder => ({
	stream: zlib.createGunzip(OUTPUT),
	wrapper: { headerLength: gzipHeaderLength, trailerLength: 8 },
});

/** Servers send this coding with and without the zlib wrapper, whose first byte names method 8. */
const inflate = (firstByte: number): Decoder =>
	(firstByte & 0x0f) === 8
		? { stream: zlib.createInflate(OUTPUT), wrapper: { headerLength: () => 2, trailerLength: 4 } }
		: { stream: zlib.createInflateRaw(OUTPUT) };

const DECODERS = new Map<string, (firstByte: number) => Decoder>([
	['gzip', gunzip],
	['x-gzip', gunzip],
	['deflate', inflate],
	['br', () => ({ stream: zlib.createBrotliDecompress(OUTPUT) })],
]);

/** IANA's other codings. Any other word, such as `none` or `UTF-8`, is a server's slip, and its body is read as it is. */
const NOT_UNDONE = new Set(['aes128gcm', 'compress', 'dcb', 'dcz', 'exi', 'pack200-gzip', 'x-compress', 'zstd']);

function run(exchange: Exchange, input: Bytes, stream: Transform): AsyncIterable<Buffer> {
	exchange.stopDecoding = (error) => stream.destroy(error);
	// An error reaches the reader of the decoder, which leaves the callback nothing to do.
	return pipeline(input, stream, () => {});
}

async function* decode(exchange: Exchange, source: Bytes, coding: string, maxBytes: number): Bytes {
	const first = await source.next();
	if (first.done) return;
	const createDecoder = DECODERS.get(coding);
	if (!createDecoder) throw new Error(`its Content-Encoding, ${coding}, is not gzip, deflate or br`);
	const { stream, wrapper } = createDecoder(first.value[0]!);
	const input: Buffer[] = [];

	// Input is capped too, because endless empty blocks decode to nothing.
	async function* capped(): Bytes {
		let bytes = 0;
		for (let read = first; !read.done; read = await source.next()) {
			if (bytes > maxBytes * 2 + INPUT_SLACK_BYTES)
				throw new Error('its compressed body is far larger than its content');
			bytes += read.value.length;
			if (wrapper && bytes <= MAX_KEPT_INPUT_BYTES) input.push(read.value);
			else input.length = 0;
			yield read.value;
		}
	}

	let given = 0;
	try {
		for await (const chunk of run(exchange, capped(), stream)) {
			given += chunk.length;
			yield chunk;
		}
	} catch (error) {
		if (codeOf(error) !== 'Z_BUF_ERROR' || !wrapper || input.length === 0) throw error;
		// zlib does not say whether content is missing or only the checksum. Without the wrapper, it does.
		const whole = Buffer.concat(input);
		const content = whole.subarray(wrapper.headerLength(whole));
		const raw = zlib.createInflateRaw(OUTPUT);
		for await (const chunk of run(exchange, only(content), raw)) {
			if (given < chunk.length) yield chunk.subarray(given);
			given = Math.max(0, given - chunk.length);
		}
		if (content.length === 0 || content.length - raw.bytesWritten >= wrapper.trailerLength) throw error;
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
		.filter((coding) => DECODERS.has(coding) || NOT_UNDONE.has(coding));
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
