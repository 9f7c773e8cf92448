import { Client, errors, type buildConnector, type Dispatcher } from 'undici';
import { blameHead, MAX_HEADER_BYTES } from './badResponse.ts';
import type { Exchange, ResponseHeaders } from './exchange.ts';
import { blameCertificate, wasAskedForCertificate } from './handshake.ts';
import type { Link } from './link.ts';
import { isFromProxy, proxyHeaders, proxyRefusal } from './proxy.ts';

export interface Outgoing {
	exchange: Exchange;
	/** The request's, with ours and the operator's. */
	headers: Record<string, string>;
	/** Whether the connection is to close after the response. */
	last: boolean;
}

/** What a connection tells its pool. */
export interface Owner {
	/** It can take another request. */
	freed(connection: Connection): void;
	/** It closed before a byte of this request was written. */
	unsent(outgoing: Outgoing): void;
}

const MAX_IDLE_MS = 30_000;

/** undici's client on one open link, which carries one exchange at a time, and never reconnects. */
export class Connection implements Dispatcher.DispatchHandler {
	readonly link: Link;
	readonly #owner: Owner;
	readonly #client: Client;
	#outgoing: Outgoing | undefined;
	/** What has come of the response, until its headers are whole. */
	#head: Buffer[] | undefined;
	#headBytes = 0;
	/** From TLS 1.3 on, a server's verdict on a client certificate comes after the handshake. */
	#awaitsVerdict: boolean;
	#attached = false;
	/** Whether it has carried an exchange, and has not yet begun to write the next. */
	#resting = false;

	constructor(origin: string, link: Link, owner: Owner) {
		this.link = link;
		this.#owner = owner;
		this.#awaitsVerdict = !link.forwarder && wasAskedForCertificate(link.socket);
		this.#client = new Client(origin, {
			connect: (_options, callback) => queueMicrotask(() => this.#attach(callback)),
			maxHeaderSize: MAX_HEADER_BYTES,
			keepAliveMaxTimeout: MAX_IDLE_MS,
			// The call's deadline covers both.
			headersTimeout: 0,
			bodyTimeout: 0,
		});
	}

	get closed(): boolean {
		return this.link.socket.destroyed;
	}

	send(outgoing: Outgoing): void {
		const { exchange, headers, last } = outgoing;
		const { url, method, body } = exchange.permit.request;
		const request = { path: url.pathname + url.search, method, headers, body, reset: last || undefined };
		if (this.link.forwarder) {
			request.path = url.origin + request.path;
			request.headers = { ...headers, ...proxyHeaders(this.link.forwarder) };
		}
		this.#outgoing = outgoing;
		this.#client.dispatch(request, this);
	}

	onRequestStart(controller: Dispatcher.DispatchController): void {
		this.#resting = false;
		this.#head = [];
		this.#headBytes = 0;
		this.#outgoing?.exchange.started(controller, this.link);
	}

	onResponseStart(
		controller: Dispatcher.DispatchController,
		status: number,
		headers: ResponseHeaders,
		text = ''
	): void {
		this.#awaitsVerdict = false;
		this.#head = status < 200 ? [] : undefined;
		if (status < 200) return;
		const { exchange } = this.#outgoing!;
		const { forwarder } = this.link;
		if (forwarder && isFromProxy(status, headers))
			controller.abort(proxyRefusal(status, forwarder, exchange.permit.request.target));
		else exchange.answered(status, text, headers);
	}

	onResponseData(_controller: unknown, chunk: Buffer): void {
		this.#outgoing?.exchange.received(chunk);
	}

	onResponseEnd(): void {
		const exchange = this.#take()?.exchange;
		if (!exchange) return;
		exchange.ended();
		this.#resting = true;
		this.#owner.freed(this);
	}

	onResponseError(_controller: unknown, error: Error): void {
		const outgoing = this.#take();
		// After undici's own destroy, which must be the one that counts: it would finish an aborted body at a plain close.
		queueMicrotask(() => this.link.socket.destroy());
		if (!outgoing) return;
		if (this.#resting) return this.#owner.unsent(outgoing);
		const { exchange } = outgoing;
		const named = this.#head ? blameHead(error, this.#head) : error;
		exchange.failed(blameCertificate(named, this.#awaitsVerdict, exchange.permit.tls));
	}

	#take(): Outgoing | undefined {
		const outgoing = this.#outgoing;
		this.#outgoing = undefined;
		return outgoing;
	}

	#attach(callback: buildConnector.Callback): void {
		if (this.#attached) return callback(new Error('the connection has closed'), null);
		this.#attached = true;
		callback(null, this.link.socket);
		// Added after undici's own listener, so that it only watches what undici reads.
		this.link.socket.on('data', (chunk: Buffer) => this.#watch(chunk));
	}

	/** undici counts names and values, and would read padding without end. */
	#watch(chunk: Buffer): void {
		if (!this.#head) return;
		if (this.#headBytes > MAX_HEADER_BYTES) this.link.socket.destroy(new errors.HeadersOverflowError());
		this.#head.push(chunk);
		this.#headBytes += chunk.length;
	}
}
