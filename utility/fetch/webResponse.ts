import { hasNoBody } from '../gate/body.ts';
import { decodedBody } from '../gate/net/contentCoding.ts';
import type { Exchange } from '../gate/net/exchange.ts';
import { withoutFragment } from '../gate/policy/url.ts';

export interface BodyControl {
	maxBytes: number;
	/** Called once the body has ended, whichever way. */
	done: () => void;
	/** Gives the error that the reader sees. */
	fail: (error: unknown) => unknown;
}

/** Lets a small body arrive and free its connection even if nobody reads it. */
const READ_AHEAD_BYTES = 64 * 1024;

function bodyStream(exchange: Exchange, { maxBytes, done, fail }: BodyControl): ReadableStream<Uint8Array> {
	const source = decodedBody(exchange, maxBytes);
	let length = 0;
	const finish = (): void => {
		exchange.release();
		void source.return?.();
		done();
	};
	return new ReadableStream<Uint8Array>(
		{
			async pull(controller) {
				try {
					const read = await source.next();
					if (read.done) {
						finish();
						return controller.close();
					}
					length += read.value.length;
					if (length > maxBytes) throw new Error(`its body is over maxBytes, which is ${maxBytes}`);
					// A copy, because the chunk is a view of memory that holds other traffic.
					controller.enqueue(new Uint8Array(read.value));
				} catch (error) {
					finish();
					throw fail(error);
				}
			},
			cancel: finish,
		},
		{ highWaterMark: READ_AHEAD_BYTES, size: (chunk) => chunk.byteLength }
	);
}

/** The constructor takes neither value, and a clone would lose them. */
function withOrigin(response: Response, url: string, redirected: boolean): Response {
	return Object.defineProperties(response, {
		url: { value: url },
		redirected: { value: redirected },
		clone: { value: () => withOrigin(Response.prototype.clone.call(response), url, redirected) },
	});
}

export function webResponse(exchange: Exchange, redirected: boolean, control: BodyControl): Response {
	const { status } = exchange;
	if (status > 599) throw new Error(`its status, ${status}, is not valid HTTP`);
	const headers = Object.entries(exchange.headers).flatMap(([name, values = []]) =>
		[values].flat().map((value): [string, string] => [name, value])
	);
	const init = { status, statusText: exchange.statusText.replace(/[^\x20-\x7e]/g, ''), headers: new Headers(headers) };
	const empty = hasNoBody(exchange);
	if (empty) {
		exchange.release();
		control.done();
	}
	const response = new Response(empty ? null : bodyStream(exchange, control), init);
	return withOrigin(response, withoutFragment(exchange.permit.request.url), redirected);
}
