import { setImmediate as nextTurn } from 'node:timers/promises';
import { Interruption } from '../deadline.ts';
import { decodedBody } from './net/contentCoding.ts';
import type { Exchange } from './net/exchange.ts';
import { isNeverText, isStream, kindOf, SNIFFED_BYTES, type ContentKind } from '../reading/contentKind.ts';
import { isHtml, parseMediaType, type MediaType } from '../reading/mediaType.ts';

export interface Body {
	type: MediaType;
	/** Nothing more of a binary one is read. */
	kind: ContentKind;
	bytes: Buffer;
	/** It is a stream that the deadline ended. */
	open?: boolean;
}

/** Awaited once, when a body turns out to be large. */
export type OnLargeBody = (kind: ContentKind) => Promise<void>;

const EMPTY = Buffer.alloc(0);
/** Left alone, Node reads 2 MB from each fast socket before anything else may run. */
const BYTES_PER_TURN = 256 * 1024;
/** More are joined into a block, since a chunk costs a hundred bytes even when a server drips them one by one. */
const MAX_LOOSE_CHUNKS = 1024;

/** HEAD, 204, 205 and 304 have no body, whatever their headers say. */
export function hasNoBody({ permit, status }: Exchange): boolean {
	return permit.request.method === 'HEAD' || status === 204 || status === 205 || status === 304;
}

function joined(chunks: Buffer[], length: number): Buffer {
	return chunks[0]?.length === length ? chunks[0] : Buffer.concat(chunks, length);
}

function bodyOf(type: MediaType, bytes: Buffer): Body {
	return { type, kind: bytes.length === 0 && !isHtml(type.essence) ? 'text' : kindOf(type, bytes), bytes };
}

/**
 * Reads a body's decoded bytes, and stops as soon as it has more than `maxBytes` of them: a result of `maxBytes + 1`
 * bytes means that the body is longer.
 */
export async function readBody(exchange: Exchange, maxBytes: number, onLarge: OnLargeBody): Promise<Body> {
	const type = parseMediaType(exchange.headers['content-type']);
	if (hasNoBody(exchange)) return bodyOf(type, EMPTY);
	const declaredLength = Number(exchange.header('content-length') ?? 0);
	if (isNeverText(type.essence)) {
		return { type, kind: declaredLength > 0 || !(await exchange.next()).done ? 'binary' : 'text', bytes: EMPTY };
	}

	const chunks: Buffer[] = [];
	let blocks = 0;
	let length = 0;
	let admitted = false;
	let turnEndsAt = BYTES_PER_TURN;
	try {
		for await (const chunk of decodedBody(exchange, maxBytes)) {
			const sniffing = length < SNIFFED_BYTES && length + chunk.length !== declaredLength;
			if (chunks.push(chunk) - blocks > MAX_LOOSE_CHUNKS) blocks = chunks.push(Buffer.concat(chunks.splice(blocks)));
			length += chunk.length;
			if (length > BYTES_PER_TURN && !admitted) {
				admitted = true;
				await onLarge(kindOf(type, joined(chunks, SNIFFED_BYTES)));
			}
			length = Math.min(length, maxBytes + 1);
			if (length > maxBytes || (sniffing && kindOf(type, joined(chunks, length)) === 'binary')) break;
			if (length >= turnEndsAt) {
				turnEndsAt = length + BYTES_PER_TURN;
				await nextTurn();
			}
		}
	} catch (error) {
		const timedOut = error instanceof Interruption && error.timeoutMs !== undefined;
		if (!timedOut || length === 0 || !isStream(type.essence)) throw error;
		return { type, kind: 'text', bytes: joined(chunks, length), open: true };
	}
	return bodyOf(type, joined(chunks, length));
}
