import type { Socket } from 'node:net';
import type { Dispatcher } from 'undici';
import { Interruption, type Deadline } from '../../deadline.ts';
import type { Allow, HopRequest } from '../policy/verdict.ts';
import { isClosedByPeer } from './causes.ts';
import type { Attempt } from './handshake.ts';
import type { Link } from './link.ts';
import { proxySilent } from './proxy.ts';

export type ResponseHeaders = Record<string, string | string[] | undefined>;

/** A request, and what became of it on the wire. */
export interface Hop {
	request: HopRequest;
	/** Set once a connection was tried or taken: the target's addresses, or none where they are not known. */
	tried?: readonly string[];
	/** The target's address that answered. */
	address?: string;
	status?: number;
}

/** The sum of a call's exchanges. */
export interface Traffic {
	/** Whether a server may have received a request. */
	sent: boolean;
	/** HTTP bytes, headers included, before decompression. */
	bytesSent: number;
	bytesReceived: number;
	/** Called when it becomes known where a hop goes. */
	onContact?(hop: Hop, connected: boolean): void;
}

const MAX_QUEUED_BYTES = 256 * 1024;
const RELEASED = new Error('the response was released');

/** One request on the wire, as its connection reports it. Iterating it gives the response's body, still compressed. */
export class Exchange implements Attempt, AsyncIterableIterator<Buffer> {
	readonly hop: Hop;
	/** The verdict without which there is no exchange. It holds the request. */
	readonly permit: Allow;
	status = 0;
	statusText = '';
	headers: ResponseHeaders = {};
	stopConnecting: ((error: Error) => void) | undefined;
	waitsForProxy = false;
	/** Set while the body is being decompressed, which can go on after its last byte has come. */
	stopDecoding: ((error: Error) => void) | undefined;
	error: Error | undefined;
	/** undici takes a reset for the end of a body that has no stated length, though more may have been on its way. */
	endedInReset = false;

	readonly #traffic: Traffic;
	readonly #leaveDeadline: () => void;
	#controller: Dispatcher.DispatchController | undefined;
	#socket: Socket | undefined;
	#readBefore = 0;
	#writtenBefore = 0;
	#chunks: Buffer[] = [];
	#queuedBytes = 0;
	#bodyBytes = 0;
	#finished = false;
	#wake: (() => void) | undefined;

	constructor(traffic: Traffic, hop: Hop, permit: Allow, deadline: Deadline) {
		this.#leaveDeadline = deadline.onEnd((interruption) => this.release(interruption));
		this.#traffic = traffic;
		this.permit = permit;
		this.hop = hop;
	}

	/** The first value of a response header. */
	header(name: string): string | undefined {
		const value = this.headers[name];
		return typeof value === 'string' ? value : value?.[0];
	}

	/** Resolves when the final status and headers have come, or else an `error`. */
	async settled(): Promise<void> {
		while (this.status === 0 && !this.error) await this.#change();
	}

	/** Whether the server had closed a kept-alive connection, and answered not a byte. */
	get foundConnectionStale(): boolean {
		return this.#readBefore > 0 && this.#socket?.bytesRead === this.#readBefore && isClosedByPeer(this.error);
	}

	/** Gives up what is unread. A connection that has more to deliver is closed. */
	release(error: Error = RELEASED): void {
		this.#leaveDeadline();
		this.#chunks = [];
		const unfinished = !this.#finished;
		const timeoutMs = this.waitsForProxy && error instanceof Interruption ? error.timeoutMs : undefined;
		this.error ??= timeoutMs === undefined ? error : proxySilent(timeoutMs);
		this.#finish();
		this.stopDecoding?.(error);
		if (!unfinished) return;
		this.stopConnecting?.(error);
		// A socket that is closing ends the request itself, and undici throws, uncaught, if that was aborted meanwhile.
		if (!this.#socket?.destroyed) this.#controller?.abort(error);
	}

	async next(): Promise<IteratorResult<Buffer, undefined>> {
		while (this.#chunks.length === 0) {
			if (this.error) throw this.error;
			if (this.#finished) return { done: true, value: undefined };
			await this.#change();
		}
		const chunks = this.#chunks;
		this.#chunks = [];
		this.#queuedBytes = 0;
		if (!this.#finished) this.#controller?.resume();
		return { done: false, value: chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks) };
	}

	[Symbol.asyncIterator](): this {
		return this;
	}

	dialling(addresses: readonly string[]): void {
		this.hop.tried = addresses;
		this.#traffic.onContact?.(this.hop, false);
	}

	started(controller: Dispatcher.DispatchController, link: Link): void {
		if (this.error) return controller.abort(this.error);
		this.#controller = controller;
		this.#socket = link.socket;
		this.#readBefore = link.socket.bytesRead;
		this.#writtenBefore = link.socket.bytesWritten;
		this.hop.tried ??= [];
		this.hop.address = link.address;
		this.#traffic.sent = true;
		this.#traffic.onContact?.(this.hop, true);
	}

	answered(status: number, statusText: string, headers: ResponseHeaders): void {
		this.status = this.hop.status = status;
		this.statusText = statusText;
		this.headers = headers;
		this.#changed();
	}

	received(chunk: Buffer): void {
		if (chunk.length === 0) return;
		this.#chunks.push(chunk);
		this.#queuedBytes += chunk.length;
		this.#bodyBytes += chunk.length;
		// Paused on the last byte, undici would take the server's close for a cut.
		const more = this.#queuedBytes >= MAX_QUEUED_BYTES && this.#bodyBytes !== Number(this.headers['content-length']);
		if (more) this.#controller!.pause();
		this.#changed();
	}

	ended(): void {
		const { 'content-length': length, 'transfer-encoding': framing } = this.headers;
		this.endedInReset = !length && !framing && Boolean(this.#socket?.errored);
		this.#finish();
	}

	failed(error: Error): void {
		this.error ??= error;
		this.#finish();
	}

	#change(): Promise<void> {
		return new Promise((resolve) => (this.#wake = resolve));
	}

	#changed(): void {
		this.#wake?.();
		this.#wake = undefined;
	}

	#finish(): void {
		if (!this.#finished && this.#socket) {
			this.#traffic.bytesReceived += this.#socket.bytesRead - this.#readBefore;
			this.#traffic.bytesSent += this.#socket.bytesWritten - this.#writtenBefore;
		}
		this.#finished = true;
		this.#changed();
	}
}
