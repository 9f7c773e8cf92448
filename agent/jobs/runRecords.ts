import { Queue } from '../../utility/queue.ts';
import type { Host, Table } from '../host.ts';
import type { Usage } from '../usage/types.ts';
import { NO_USAGE } from '../usage/totals.ts';
import type { JobRun } from './replies.ts';

/** What a person asked of all the nodes of a job. */
export interface Order extends Pick<JobRun, 'id' | 'startedBy' | 'startedAt' | 'retryFailed'> {
	/** For all of them together. */
	limit?: number;
}

/** What one node has done for one job. Only that node writes it. */
export interface RunRecord {
	id: string;
	version: number;
	node: string;
	/** Of all its runs. */
	usage: Usage;
	run?: JobRun;
	/** The latest that this node gave. */
	order?: Order;
	/** When it last cancelled the runs of all the job's nodes. */
	cancelledAt?: number;
	/** The `startedAt` of the latest order that it has taken up from each other node. */
	obeyed: [node: string, startedAt: number][];
}

const FORMAT_VERSION = 1;

export function openRecords(host: Pick<Host, 'table'>): Table<RunRecord> {
	return host.table({ name: 'hdb_agent_job_run', primaryKey: 'id', replicate: true });
}

/** This node's record of a job, which is changed in memory and stored whole, and the other nodes' records. */
export class RunRecords {
	readonly own: RunRecord;
	readonly #table: Table<RunRecord>;
	readonly #job: string;
	readonly #writes = new Queue();
	#next: Promise<void> | undefined;

	private constructor(table: Table<RunRecord>, job: string, own: RunRecord) {
		this.#table = table;
		this.#job = job;
		this.own = own;
	}

	static async open(table: Table<RunRecord>, job: string, node: string): Promise<RunRecords> {
		const id = `${job}/${node}`;
		const own = (await table.get(id)) ?? { id, version: FORMAT_VERSION, node, usage: NO_USAGE, obeyed: [] };
		// Harper's rows are frozen.
		return new RunRecords(table, job, JSON.parse(JSON.stringify(own)));
	}

	/** One write serves all the changes that were made during the write before it. */
	save(): Promise<void> {
		return (this.#next ??= this.#writes.run('', () => {
			this.#next = undefined;
			return this.#table.put(JSON.parse(JSON.stringify(this.own)));
		}));
	}

	async others(): Promise<RunRecord[]> {
		const records: RunRecord[] = [];
		for await (const record of this.#table.scan({ attribute: 'id', from: `${this.#job}/`, to: `${this.#job}0` })) {
			if (record.id !== this.own.id) records.push(JSON.parse(JSON.stringify(record)));
		}
		return records;
	}
}
