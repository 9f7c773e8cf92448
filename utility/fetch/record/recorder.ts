import { methodNamed } from '../../config/options.ts';
import type { Policy } from '../../gate/policy/policy.ts';
import { targetOf } from '../../gate/policy/target.ts';
import { isRecord } from '../../values.ts';
import type { Call, JudgedHop } from '../call.ts';
import { recordOf, type CallRecord } from './callRecord.ts';
import type { CallContext } from '../context.ts';
import type { HttpFetchError } from '../errors.ts';
import type { Exit } from '../exit.ts';
import { MAX_URL_LENGTH } from '../request/url.ts';

/** Given a call's record before each request leaves, and again at the end. If it rejects, the request is not sent. */
export type WriteRecord = (record: CallRecord) => Promise<void>;

interface Recorded {
	args: unknown;
	ctx: CallContext;
	call: Call;
	policy: Policy;
}

/** A stalled log must not hold a call that is over, or that was cancelled. */
const LAST_RECORD_WAIT_MS = 1000;

/** As much of a call's destination as can be read from arguments that may not be valid. */
function attemptedHops(args: unknown): JudgedHop[] {
	if (!isRecord(args) || typeof args.url !== 'string') return [];
	const url = URL.parse(args.url.slice(0, MAX_URL_LENGTH).trim());
	const target = url && /^https?:$/.test(url.protocol) ? targetOf(url) : undefined;
	return url && target ? [{ url, target, method: methodNamed(args.method || 'GET') ?? 'OTHER', headers: {} }] : [];
}

/** Writes one call's record. */
export class Recorder {
	readonly #exit: Exit;
	readonly #write: WriteRecord;
	readonly #recorded: Recorded;

	constructor(exit: Exit, write: WriteRecord, recorded: Recorded) {
		this.#exit = exit;
		this.#write = write;
		this.#recorded = recorded;
	}

	readonly beforeSend = (): Promise<void> => this.write({ error: 'unfinished' });

	/** The request has gone, so the caller must get its result even if the record stays unfinished. */
	finish(failure: HttpFetchError | undefined, offset?: number): Promise<void> {
		return new Promise((resolve) => {
			const timer = setTimeout(resolve, LAST_RECORD_WAIT_MS);
			const done = (): void => resolve(clearTimeout(timer));
			this.write({ offset }, failure).then(done, done);
		});
	}

	/** A call that reached no hop is still recorded with where it meant to go. */
	async write(fields: Partial<CallRecord>, failure?: HttpFetchError): Promise<void> {
		const { args, ctx, call, policy } = this.#recorded;
		const record = recordOf(policy, call.hops.length > 0 ? call : { ...call, hops: attemptedHops(args) }, ctx, failure);
		await this.#write(this.#exit.data(Object.assign(record, fields)));
	}
}
