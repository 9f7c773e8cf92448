import { setImmediate as nextTurn } from 'node:timers/promises';
import { isTextual, looksBinary, SNIFFED_BYTES, type MediaType } from '../reading/mediaType.ts';
import { wholeBody } from '../net/contentCoding.ts';
import { HttpFetchError } from './errors.ts';
import type { Exchange } from '../net/exchange.ts';

const EMPTY = Buffer.alloc(0);
/** Left alone, Node reads 2 MB from each fast socket before anything else may run. */
const BYTES_PER_TURN = 256 * 1024;

/** HEAD, 204, 205 and 304 have no body, whatever their headers say. */
export function hasNoBody({ hop, status }: Exchange): boolean {
	return hop.method === 'HEAD' || status === 204 || status === 205 || status === 304;
}

function unsupported(toolName: string, { hop, status }: Exchange, contentType: string | null): HttpFetchError {
	const { host } = hop.target;
	const message = `${toolName} reads only text, and ${host} answered ${status} with ${contentType ?? 'binary data of no stated type'}`;
	return new HttpFetchError('unsupported_content_type', message, { host, status, contentType });
}

/**
 * Reads a textual body's decoded bytes, and stops as soon as it has more than `maxBytes` of them: a result of
 * `maxBytes + 1` bytes means that the body is longer.
 */
export async function readBody(
	toolName: string,
	exchange: Exchange,
	{ essence }: MediaType,
	maxBytes: number
): Promise<Buffer> {
	if (hasNoBody(exchange)) return EMPTY;
	const declaredLength = Number(exchange.header('content-length') ?? 0);
	if (essence !== null && !isTextual(essence)) {
		if (declaredLength > 0 || !(await exchange.next()).done) throw unsupported(toolName, exchange, essence);
		return EMPTY;
	}

	// One growing buffer, because a list of chunks costs a hundred bytes for each byte that a server drips.
	let bytes: Buffer = EMPTY;
	let length = 0;
	let turnEndsAt = BYTES_PER_TURN;
	for await (const chunk of wholeBody(exchange, maxBytes)) {
		const sniffing = essence === null && length < SNIFFED_BYTES;
		if (length === 0) {
			bytes = chunk;
		} else {
			if (length + chunk.length > bytes.length) {
				const needed = length + chunk.length;
				const grown = Buffer.allocUnsafe(
					Math.min(maxBytes + 1, needed <= declaredLength ? declaredLength : needed * 2)
				);
				bytes.copy(grown, 0, 0, length);
				bytes = grown;
			}
			chunk.copy(bytes, length);
		}
		length += chunk.length;
		if (sniffing && looksBinary(bytes.subarray(0, length))) throw unsupported(toolName, exchange, null);
		if (length > maxBytes) return bytes.subarray(0, maxBytes + 1);
		if (length >= turnEndsAt) {
			turnEndsAt = length + BYTES_PER_TURN;
			await nextTurn();
		}
	}
	return length === bytes.length ? bytes : bytes.subarray(0, length);
}
