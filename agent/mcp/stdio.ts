import type { Readable, Writable } from 'node:stream';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { reportProgress } from './progress.ts';
import { createServer, type Offer } from './server.ts';

export interface StdioStreams {
	input: Readable;
	output: Writable;
	stop: AbortSignal;
	/** Told of a message that could not be read or sent. */
	onError(this: void, error: Error): void;
}

/** Resolves when the connection has ended, and the calls that this cut off have their records. */
export async function serveMcp(
	offer: Offer | undefined,
	{ input, output, stop, onError }: StdioStreams
): Promise<void> {
	const calls = new Set<Promise<unknown>>();
	function track(ended: Promise<unknown>): void {
		calls.add(ended);
		void ended.then(() => calls.delete(ended));
	}

	const transport = new StdioServerTransport(input, output);
	const handle = serveStdio(() => createServer(offer, track), { transport, onerror: onError });
	if (offer) reportProgress(transport, Math.min(15_000, offer.approvals.waitMs / 20));
	stop.addEventListener('abort', () => void handle.close());
	await new Promise<void>((resolve) => {
		const { onclose } = transport;
		transport.onclose = () => {
			onclose?.();
			resolve();
		};
	});
	await Promise.all(calls);
	await offer?.approvals.close();
}
