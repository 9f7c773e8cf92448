import { createHash } from 'node:crypto';
import type { Host, Table } from '../host.ts';
import { toJson } from '../tools/toolResult.ts';
import type { JobRow } from './replies.ts';

/** What a task made of a row. */
export type Outcome = Omit<JobRow, 'key' | 'status' | 'updatedAt'>;

/** What a job remembers of one row. A dry run's is kept apart, and decides nothing. */
export interface RowState {
	id: string;
	version: number;
	key: unknown;
	/** When the row was made, where its table records that. */
	createdAt?: number;
	/** A digest of what the task was given. */
	given: string;
	/** A digest of each attribute and value that the job wrote, which tells them from a person's. */
	own: string[];
	/** True from just before the answer is written until it has been read back. */
	unwritten?: boolean;
	run: string;
	/** As JSON, since an answer may have any shape and any names. */
	outcome: string;
	retryAt?: number;
	updatedAt: number;
}

export type Kind = 'real' | 'dry';

const FORMAT_VERSION = 1;
const MAX_PLAIN_KEY = 100;

export function digest(...values: unknown[]): string {
	return createHash('sha256').update(toJson(values)).digest('base64url').slice(0, 22);
}

/** Short text that keeps the order of ordinary keys, and tells 1 from '1'. */
function sortable(key: unknown): string {
	if (Number.isSafeInteger(key) && Number(key) >= 0) return `#${String(key).padStart(16, '0')}`;
	const text = typeof key === 'bigint' ? `${key}n` : toJson(key);
	return text.length > MAX_PLAIN_KEY ? text.slice(0, MAX_PLAIN_KEY).toWellFormed() + digest(key) : text;
}

export function openStates(host: Pick<Host, 'table'>): Table<RowState> {
	return host.table({ name: 'hdb_agent_job_row', primaryKey: 'id', replicate: true });
}

/** The states of one job's rows. A job that is pointed at another table starts with none. */
export class RowStates {
	readonly #table: Table<RowState>;
	readonly #prefix: string;

	constructor(states: Table<RowState>, job: string, table: string) {
		this.#table = states;
		this.#prefix = `${job}/${digest(table)}`;
	}

	get(key: unknown, kind: Kind = 'real'): Promise<RowState | undefined> {
		return this.#table.get(this.#idOf(key, kind));
	}

	async put(state: Omit<RowState, 'id' | 'version' | 'updatedAt'>, kind: Kind = 'real'): Promise<void> {
		await this.#table.put({
			...state,
			id: this.#idOf(state.key, kind),
			version: FORMAT_VERSION,
			updatedAt: Date.now(),
		});
	}

	async delete(key: unknown, kind: Kind = 'real'): Promise<void> {
		if (await this.get(key, kind)) await this.#table.delete(this.#idOf(key, kind));
	}

	/** In the order of the rows' keys, a dry run's state just before the real one. `cursor` is the first to give. */
	async *scan(cursor = ''): AsyncIterable<{ state: RowState; kind: Kind; cursor: string }> {
		const start = `${this.#prefix}/`;
		for await (const state of this.#table.scan({ attribute: 'id', from: start + cursor, to: `${this.#prefix}0` })) {
			yield { state, kind: state.id.endsWith('/dry') ? 'dry' : 'real', cursor: state.id.slice(start.length) };
		}
	}

	#idOf(key: unknown, kind: Kind): string {
		return `${this.#prefix}/${sortable(key)}/${kind}`;
	}
}
