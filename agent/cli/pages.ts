import type { AgentOperation } from '../../utility/hdbTerms.ts';
import type { ApprovalList, FetchPage, SessionList } from '../operations/replies.ts';
import type { Operate } from './operationsClient.ts';
import { MAX_LIMIT } from './optionValues.ts';

/** Each listing's reply, by the key of its rows. */
interface Listings {
	approvals: ApprovalList;
	fetches: FetchPage;
	sessions: SessionList;
}

type ListReply<Key extends keyof Listings> = Listings[Key] & Record<Key, unknown[]>;

const OPERATIONS: Record<keyof Listings, AgentOperation> = {
	approvals: 'list_agent_approvals',
	fetches: 'list_agent_fetches',
	sessions: 'list_agent_sessions',
};

/** The replies that hold the first `limit` rows. The size of its rows can end a page early. */
export async function* pages<Key extends keyof Listings>(
	operate: Operate,
	key: Key,
	filters: object,
	limit = Infinity
): AsyncGenerator<ListReply<Key>> {
	let cursor: string | undefined;
	do {
		const fields = { ...filters, limit: Math.min(limit, MAX_LIMIT), cursor };
		const page = await operate<ListReply<Key>>(OPERATIONS[key], fields, key);
		yield page;
		limit -= page[key].length;
		cursor = page.next;
	} while (cursor !== undefined && limit > 0);
}

/** The same as one reply. */
export async function collectPages<Key extends keyof Listings>(
	operate: Operate,
	key: Key,
	filters: object,
	limit: number
): Promise<Listings[Key]> {
	const rows: unknown[] = [];
	let last: Listings[Key] | undefined;
	for await (const page of pages(operate, key, filters, limit)) {
		rows.push(...page[key]);
		last = page;
	}
	return { ...last!, [key]: rows };
}
