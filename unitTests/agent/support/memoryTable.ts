import type { Range, Table, TableSpec } from '../../../agent/host.ts';

type Row = Record<string, unknown>;
type IndexEntry = [value: string | number, key: string];

/** The position of the first entry that is past a bound. */
function firstPast(index: readonly IndexEntry[], isPast: (value: string | number) => boolean): number {
	let [low, high] = [0, index.length];
	while (low < high) {
		const middle = (low + high) >>> 1;
		if (isPast(index[middle]![0])) high = middle;
		else low = middle + 1;
	}
	return low;
}

/** A table without Harper, so that what is tested is our own code. Like Harper's, it hands out copies. */
export class MemoryTable implements Table<Row> {
	/** As JSON, by key. */
	readonly rows = new Map<string, string>();
	rowsRead = 0;
	readonly #primaryKey: string;
	/** Each is sorted by the first scan after a write, apart from the primary key's, which is kept in order. */
	readonly #indexes = new Map<string, IndexEntry[]>();

	constructor({ primaryKey }: Pick<TableSpec, 'primaryKey'>) {
		this.#primaryKey = primaryKey;
	}

	/** What a kill at this moment would leave. */
	copy(): MemoryTable {
		const copy = new MemoryTable({ primaryKey: this.#primaryKey });
		for (const [key, json] of this.rows) copy.rows.set(key, json);
		return copy;
	}

	async get(key: string): Promise<Row | undefined> {
		const json = this.rows.get(key);
		this.rowsRead++;
		return json && JSON.parse(json);
	}

	async put(row: Row): Promise<void> {
		const key = String(row[this.#primaryKey]);
		const keys = this.#indexes.get(this.#primaryKey) ?? [];
		const place = firstPast(keys, (value) => value >= key);
		// A scan that is under way keeps the list that it began with.
		if (keys.length === 0) this.#indexes.delete(this.#primaryKey);
		else if (keys[place]?.[0] !== key) this.#indexes.set(this.#primaryKey, keys.toSpliced(place, 0, [key, key]));
		for (const attribute of this.#indexes.keys()) if (attribute !== this.#primaryKey) this.#indexes.delete(attribute);
		this.rows.set(key, JSON.stringify(row));
	}

	async delete(key: string): Promise<void> {
		this.rows.delete(key);
	}

	async *scan({ attribute, from, to, descending }: Range): AsyncIterable<Row> {
		const index = this.#index(attribute);
		const start = firstPast(index, (value) => value >= from);
		const end = firstPast(index, (value) => value > to);
		for (let step = 0; step < end - start; step++) {
			const row = await this.get(index[descending ? end - 1 - step : start + step]![1]);
			if (row) yield row;
		}
	}

	#index(attribute: string): IndexEntry[] {
		const valuesOf = (key: string, json: string): IndexEntry[0][] =>
			attribute === this.#primaryKey ? [key] : [JSON.parse(json)[attribute] ?? []].flat();
		const index =
			this.#indexes.get(attribute) ??
			[...this.rows]
				.flatMap(([key, json]) => valuesOf(key, json).map((value): IndexEntry => [value, key]))
				.sort(([a], [b]) => Number(a > b) - Number(a < b));
		this.#indexes.set(attribute, index);
		return index;
	}
}
