import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';

const PREFIX = 'agent_fetch_';

export interface Metrics {
	registry: Registry;
	requests: Counter<'route' | 'status'>;
	seconds: Histogram<'route'>;
	inFlight: Gauge;
	calls: Counter<'verdict' | 'reason'>;
	dropped: Counter;
}

/** Every label's value is one of our own words. None is a host, or anything else that a caller chose. */
export function createMetrics(): Metrics {
	const registry = new Registry();
	const registers = [registry];
	collectDefaultMetrics({ register: registry });
	return {
		registry,
		requests: new Counter({
			name: `${PREFIX}requests_total`,
			help: 'Requests that were answered.',
			labelNames: ['route', 'status'],
			registers,
		}),
		seconds: new Histogram({
			name: `${PREFIX}request_duration_seconds`,
			help: 'The time until the answer was ready.',
			labelNames: ['route'],
			buckets: [0.01, 0.05, 0.25, 1, 2.5, 10, 30, 120],
			registers,
		}),
		inFlight: new Gauge({ name: `${PREFIX}requests_in_flight`, help: 'Requests that are being worked on.', registers }),
		calls: new Counter({
			name: `${PREFIX}calls_total`,
			help: 'Fetches, by what the policy said of them.',
			labelNames: ['verdict', 'reason'],
			registers,
		}),
		dropped: new Counter({
			name: `${PREFIX}log_lines_dropped_total`,
			help: 'Lines of the request log that its reader did not take.',
			registers,
		}),
	};
}
