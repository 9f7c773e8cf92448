import { pipeline, type Transform } from 'node:stream';
import zlib from 'node:zlib';
import { codeOf, messageOf } from '../../values.ts';
import type { Exchange } from './exchange.ts';

export type Bytes = AsyncIterableIterator<Buffer>;

const MAX_CODINGS = 2;
/** Each piece of output is a trip through the thread pool. */
const OUTPUT = { chunkSize: 128 * 1024 };
/** Room for a compressor that flushes often, and for what is read ahead of the decoder. */
const INPUT_SLACK_BYTES = 1024 * 1024;
/** A body up to this size is kept while it is decoded, to be read again if its end turns out to be irregular. */
const MAX_KEPT_INPUT_BYTES = 16 * 1024 * 1024;

/** What goes around a deflate stream, and ends in a checksum. */
interface Wrapper {
	starts(input: Buffer): boolean;
	headerLength(input: Buffer): number;
	trailerLength: number;
}

interface Decoder {
	stream: Transform;
	wrapper?: Wrapper;
}

/** RFC 1952, section 2.3: ten bytes, and then the fields that the flags name. */
function gzipHeaderLength(input: Buffer): number {
	const flags = input[3] ?? 0;
	let length = 10;
	if (flags & 4) length += 2 + (input[10] ?? 0) + (input[11] ?? 0) * 256;
	for (const textFlag of [8, 16]) if (flags & textFlag) length = input.indexOf(0, length) + 1 || input.length;
	return flags & 2 ? length + 2 : length;
}

const GZIP: Wrapper = {
	starts: (input) => input[0] === 0x1f && input[1] === 0x8b,
	headerLength: gzipHeaderLength,
	trailerLength: 8,
};
/** RFC 1950, section 2.2. Nothing is read after its one stream. */
const ZLIB: Wrapper = {
	starts: (input) => input.length > 1 && input.readUInt16BE() % 31 === 0,
	headerLength: () => 2,
	trailerLength: Infinity,
};

const gunzip = (): Decoder => ({ stream: zlib.createGunzip(OUTPUT), wrapper: GZIP });

/** Servers send this coding with and without the zlib wrapper, whose first byte names method 8. */
const inflate = (firstByte: number): Decoder =>
	(firstByte & 0x0f) === 8
		? { stream: zlib.createInflate(OUTPUT), wrapper: ZLIB }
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

/** The content of each member in turn. It fails only where content is missing. */
async function* unwrapped(exchange: Exchange, input: Buffer, wrapper: Wrapper): Bytes {
	for (let rest = input; wrapper.starts(rest);) {
		if (exchange.error) throw exchange.error;
		const content = rest.subarray(wrapper.headerLength(rest));
		if (content.length === 0) throw Object.assign(new Error('unexpected end of file'), { code: 'Z_BUF_ERROR' });
		const raw = zlib.createInflateRaw(OUTPUT);
		yield* run(exchange, only(content), raw);
		rest = content.subarray(raw.bytesWritten + wrapper.trailerLength);
	}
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
		// zlib fails alike for missing content, a missing checksum and stray bytes after it. A browser minds only the first.
		const mayBeWhole = codeOf(error) === 'Z_BUF_ERROR' || messageOf(error) === 'incorrect header check';
		const whole = Buffer.concat(input);
		if (!mayBeWhole || !wrapper?.starts(whole)) throw error;
		for await (const chunk of unwrapped(exchange, whole, wrapper)) {
			if (given < chunk.length) yield chunk.subarray(given);
			given = Math.max(0, given - chunk.length);
		}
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

async function* only(bytes: Buffer): Bytes {
	yield bytes;
}
