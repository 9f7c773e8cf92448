import type { IncomingMessage } from 'node:http';
import { setImmediate } from 'node:timers/promises';

/**
 * Reads a request's body and puts it back, so that the next reader gets it whole. Gives undefined for a body that is
 * empty, is over `maxBytes`, or never arrives.
 */
export async function peekBody(request: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
	const declared = Number(request.headers['content-length']);
	// Lets the parser finish the packet. To listen to an empty body as it ends would use up its only `end` event.
	// No other request waits: that bunches them, which makes a crash of Harper's likelier when they add attributes.
	if (!declared) await setImmediate();
	const nothingToRead = request.destroyed || (request.complete && request.readableLength === 0);
	if (nothingToRead || declared > maxBytes) return undefined;

	return new Promise((resolve) => {
		const chunks: Buffer[] = [];
		let length = 0;

		function handOn(): void {
			request.off('readable', read).off('close', handOn);
			const body = Buffer.concat(chunks);
			if (length > 0) request.unshift(body);
			resolve(request.complete && length > 0 && length <= maxBytes ? body : undefined);
		}

		function read(): void {
			// Only what is buffered: to read past it would end the stream, and nothing can be put back after that.
			if (request.readableLength > 0) {
				const chunk: Buffer = request.read(request.readableLength);
				chunks.push(chunk);
				length += chunk.length;
			}
			if (request.complete || length > maxBytes) handOn();
		}

		request.on('readable', read).on('close', handOn);
	});
}
