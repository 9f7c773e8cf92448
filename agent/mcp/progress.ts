// https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/progress
import type { Transport } from '@modelcontextprotocol/server';
import { valueAt } from '../../utility/values.ts';

/**
 * Reports progress on each open call that asks for it, since many clients end a silent call after 60 s. It watches the
 * transport because the SDK keeps a call open for an approval after our handler has returned.
 */
export function reportProgress(transport: Transport, everyMs: number): void {
	const timers = new Map<unknown, NodeJS.Timeout>();
	function end(id: unknown): void {
		clearInterval(timers.get(id));
		timers.delete(id);
	}
	const { onmessage, onclose } = transport;
	const send = transport.send.bind(transport);

	transport.onmessage = (message, extra) => {
		const at = (...path: string[]): unknown => valueAt(message, path);
		const progressToken = at('params', '_meta', 'progressToken');
		if (at('method') === 'notifications/cancelled') end(at('params', 'requestId'));
		if (at('method') === 'tools/call' && 'id' in message && progressToken !== undefined) {
			const params = { progressToken, progress: 0 };
			const report = (): void => {
				params.progress++;
				// A connection that has failed closes by itself.
				send({ jsonrpc: '2.0', method: 'notifications/progress', params }).catch(() => {});
			};
			end(message.id);
			timers.set(message.id, setInterval(report, everyMs));
		}
		onmessage?.(message, extra);
	};
	transport.send = (message, options) => {
		if (!('method' in message)) end(message.id);
		return send(message, options);
	};
	transport.onclose = () => {
		for (const id of timers.keys()) end(id);
		onclose?.();
	};
}
