import type { FetchLogRecord, FetchPage } from '../../operations/replies.ts';
import type { Operate } from '../operationsClient.ts';

const PAGE_SIZE = 1000;

export interface Filters {
	session_id?: string;
	host?: string;
	user?: string;
	decision?: string;
	reason?: string;
	basis?: string;
	since?: number;
	until?: number;
}

/** The latest `limit` records, or else every one, a page at a time and latest first. */
export async function* pages(operate: Operate, filters: Filters, limit?: number): AsyncGenerator<FetchLogRecord[]> {
	let cursor: string | undefined;
	do {
		const page = await operate<FetchPage>(
			'list_agent_fetches',
			{ ...filters, limit: limit ?? PAGE_SIZE, cursor },
			'fetches'
		);
		yield page.fetches;
		cursor = page.next;
	} while (cursor !== undefined && limit === undefined);
}
