import { methodNamed } from '../config/options.ts';
import type { HttpFetchError } from '../httpFetchError.ts';
import { isRecord } from '../values.ts';
import type { Call, JudgedHop } from './call.ts';
import { recordOf, type CallRecord } from './callRecord.ts';
import type { Gate } from './gate.ts';
import { targetOf } from './policy/target.ts';
import { MAX_URL_LENGTH, parseUrl } from './policy/url.ts';

/** Given a call's record before each request leaves, and again at the end. If it rejects, the request is not sent. */
export type WriteRecord = (record: CallRecord) => Promise<void>;

/** A stalled log must not hold a call that is over, or that was cancelled. */
const LAST_RECORD_WAIT_MS = 1000;

/** As much of a call's destination as can be read from arguments that may not be valid. */
function intendedHops(args: unknown): JudgedHop[] {
	if (!isRecord(args) || typeof args.url !== 'string') return [];
	const url = parseUrl(args.url.slice(0, MAX_URL_LENGTH));
	const target = url && targetOf(url);
	const method = methodNamed(args.method || 'GET') ?? 'OTHER';
	return url && target ? [{ request: { url, target, method, headers: {} } }] : [];
}

/** Writes one call's record. */
export class Recorder {
	/** The `url` and `method` with which a call that reached no hop is recorded. */
	intended: unknown;
	/** Set when `intended` is the request of a cached response, which an earlier call sent. */
	cached: { offset: number } | undefined;
	readonly #gate: Gate;
	readonly #call: Call;
	readonly #write: WriteRecord;

	constructor(gate: Gate, call: Call, write: WriteRecord, intended: unknown) {
		this.#gate = gate;
		this.#call = call;
		this.#write = write;
		this.intended = intended;
	}

	async write(fields: Partial<CallRecord>, failure?: HttpFetchError): Promise<void> {
		const { hops } = this.#call;
		const shown = hops.length > 0 ? hops : intendedHops(this.intended);
		const record = recordOf(this.#gate, this.#call, shown, { failure, cached: this.cached });
		await this.#write(this.#gate.redactor.data(Object.assign(record, fields)));
	}

	/** The request has gone, so the caller must get its result even if the record stays unfinished. */
	finish(failure?: HttpFetchError): Promise<void> {
		return new Promise((resolve) => {
			const timer = setTimeout(resolve, LAST_RECORD_WAIT_MS);
			const done = (): void => resolve(clearTimeout(timer));
			this.write({}, failure).then(done, done);
		});
	}
}
