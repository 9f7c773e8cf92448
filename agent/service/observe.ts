import { randomUUID } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';
import type { CallRecord } from '../../utility/gate/callRecord.ts';
import type { WriteRecord } from '../../utility/gate/recorder.ts';
import type { Metrics } from './metrics.ts';

/** nginx's status for a client that left before its answer. */
const CLIENT_LEFT = 499;
const PROBES = ['/healthz', '/readyz', '/metrics'];

/** A route that fetches gives its call's record to `writeRecord`. */
export interface Observed {
	Bindings: HttpBindings;
	Variables: { writeRecord: WriteRecord };
}

/** A path or a query can hold a caller's secret, so only origins are kept. */
function callFields({ decision, reason, rule, wouldRefuse, error, hops, bytesReceived }: CallRecord): object {
	const origins = hops.map(({ method, url, status }) => ({ method, origin: URL.parse(url)?.origin, status }));
	return { decision, reason, rule, wouldRefuse, error, hops: origins, bytesReceived };
}

/** Counts each request, and logs each but a probe that went well. `log` gives false for a line that it dropped. */
export function observe(
	routes: readonly string[],
	metrics: Metrics,
	log: (entry: object) => boolean
): MiddlewareHandler<Observed> {
	const known = new Set([...PROBES, ...routes]);
	return async (context, next) => {
		const time = Date.now();
		const route = known.has(context.req.path) ? context.req.path : 'other';
		const stopTimer = metrics.seconds.startTimer({ route });
		const start = { time, id: randomUUID(), method: context.req.method, route };
		let record: CallRecord | undefined;
		context.set('writeRecord', async (latest) => {
			record = latest;
			if (latest.error !== 'unfinished' || log({ ...start, ...callFields(latest) })) return;
			throw new Error('nothing reads standard output, and no request leaves without a record');
		});
		metrics.inFlight.inc();
		await next().finally(() => metrics.inFlight.dec());

		const durationMs = Math.round(stopTimer() * 1000);
		const status = context.req.raw.signal.aborted ? CLIENT_LEFT : context.res.status;
		metrics.requests.inc({ route, status });
		if (record) {
			const { decision, reason = '', error, wouldRefuse } = record;
			const waived = decision === 'allowed' && wouldRefuse;
			metrics.calls.inc(
				waived ? { verdict: 'waived', reason: waived.reason } : { verdict: decision, reason: reason || (error ?? '') }
			);
		}
		if (status === 200 && PROBES.includes(route)) return;
		const entry = { ...start, status, durationMs, ...(record && callFields(record)) };
		if (!log(entry)) metrics.dropped.inc();
	};
}
