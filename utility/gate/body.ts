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

/** HEAD, 204, 205 and 304 have no body, whatever their headers say. */
export function hasNoBody({ permit, status }: Exchange): boolean {
	return permit.request.method === 'HEAD' || status === 204 || status === 205 || status === 304;
}

function firstOf(bytes: Buffer, length: number): Buffer {
	return length === bytes.length ? bytes : bytes.subarray(0, length);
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

	// One growing buffer, because a list of chunks costs a hundred bytes for each byte that a server drips.
	let bytes: Buffer = EMPTY;
	let length = 0;
	let admitted = false;
	let turnEndsAt = BYTES_PER_TURN;
	try {
		for await (const chunk of decodedBody(exchange, maxBytes)) {
			if (length + chunk.length > BYTES_PER_TURN && !admitted) {
				admitted = true;
				await onLarge(kindOf(type, length > 0 ? firstOf(bytes, length) : chunk));
			}
			const sniffing = length < SNIFFED_BYTES && length + chunk.length !== declaredLength;
			if (length === 0) {
				bytes = chunk;
			} else {
				const needed = length + chunk.length;
				if (needed > bytes.length) {
					// The stated length is taken up only once the body is admitted.
					const stated = admitted ? declaredLength : Math.min(declaredLength, BYTES_PER_TURN);
					const grown = Buffer.allocUnsafe(Math.min(maxBytes + 1, needed <= stated ? stated : needed * 2));
					bytes.copy(grown, 0, 0, length);
					bytes = grown;
				}
				chunk.copy(bytes, length);
			}
			length = Math.min(length + chunk.length, maxBytes + 1);
			if (length > maxBytes || (sniffing && kindOf(type, firstOf(bytes, length)) === 'binary')) break;
			if (length >= turnEndsAt) {
				turnEndsAt = length + BYTES_PER_TURN;
				await nextTurn();
			}
		}
	} catch (error) {
		const timedOut = error instanceof Interruption && error.timeoutMs !== undefined;
		if (!timedOut || length === 0 || !isStream(type.essence)) throw error;
		return { type, kind: 'text', bytes: firstOf(bytes, length), open: true };
	}
	return bodyOf(type, firstOf(bytes, length));
}
