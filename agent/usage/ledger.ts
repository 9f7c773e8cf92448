import { createHash } from 'node:crypto';
import { DAY_MS } from '../../utility/config/time.ts';
import { Queue } from '../../utility/queue.ts';
import type { Host, Table } from '../host.ts';
import { Allowance } from './allowance.ts';
import { addTotals, NO_TOTALS, tokensIn } from './totals.ts';
import type { UsageTotals } from './types.ts';

export interface Spender {
	user: string;
	job?: string;
	/** The name of an entry of the config's models. */
	model: string;
}

/** What one spender used in one day. Its `id` starts with the day, and then a digest of the user. */
export interface UsageRow extends Spender, UsageTotals {
	id: string;
	version: number;
	day: string;
}

/** A user's rows of one day, by their ids. */
type Account = Map<string, UsageRow>;

const FORMAT_VERSION = 1;
/** A month can be compared with the same month of the year before. */
export const USAGE_DAYS = 400;

/** In UTC, as `2030-01-31`. */
export function dayOf(time: number): string {
	return new Date(time).toISOString().slice(0, 10);
}

/** A name may be longer than a key can be, and may hold the key's separator. */
function digest(...names: (string | undefined)[]): string {
	return createHash('sha256').update(JSON.stringify(names)).digest('hex').slice(0, 32);
}

/**
 * What the model's replies have used on this node. The sums of the day are made in memory and then stored whole, so
 * replies that arrive together cannot overwrite each other.
 */
export class Ledger {
	readonly allowance = new Allowance((user) => this.#tokensToday(user));
	readonly #table: Table<UsageRow>;
	readonly #writes = new Queue();
	readonly #unstored = new Set<UsageRow>();
	#today = { day: '', accounts: new Map<string, Promise<Account>>() };

	constructor(host: Pick<Host, 'table'>) {
		const expirationSeconds = (USAGE_DAYS * DAY_MS) / 1000;
		this.#table = host.table({ name: 'hdb_agent_usage', primaryKey: 'id', replicate: false, expirationSeconds });
	}

	/** Settles when it is stored. If that fails it still counts, and is stored with the spender's next reply. */
	async record({ user, job, model }: Spender, used: UsageTotals): Promise<void> {
		const day = dayOf(Date.now());
		const account = await this.#account(day, user);
		const id = `${day}/${digest(user)}/${digest(job, model)}`;
		const row = account.get(id) ?? { id, version: FORMAT_VERSION, day, user, ...(job && { job }), model, ...NO_TOTALS };
		account.set(id, Object.assign(row, addTotals(row, used)));
		this.#unstored.add(row);
		await this.#writes.run(id, () => this.#store(row));
	}

	async #tokensToday(user: string): Promise<number> {
		const account = await this.#account(dayOf(Date.now()), user);
		return [...account.values()].reduce((sum, row) => sum + tokensIn(row), 0);
	}

	/** Oldest first. */
	rowsSince(day: string): AsyncIterable<UsageRow> {
		return this.#table.scan({ attribute: 'id', from: day, to: '~' });
	}

	/** One write serves all the replies that arrived during the write before it. */
	async #store(row: UsageRow): Promise<void> {
		if (!this.#unstored.delete(row)) return;
		try {
			await this.#table.put({ ...row });
		} catch (error) {
			this.#unstored.add(row);
			throw error;
		}
	}

	#account(day: string, user: string): Promise<Account> {
		if (this.#today.day !== day) this.#today = { day, accounts: new Map() };
		const { accounts } = this.#today;
		const account =
			accounts.get(user) ??
			this.#load(`${day}/${digest(user)}/`).catch((error) => {
				accounts.delete(user);
				throw error;
			});
		accounts.set(user, account);
		return account;
	}

	async #load(prefix: string): Promise<Account> {
		const account: Account = new Map();
		for await (const row of this.#table.scan({ attribute: 'id', from: prefix, to: `${prefix}~` })) {
			account.set(row.id, { ...row });
		}
		return account;
	}
}
