import { CURSOR, field } from './fields.ts';

/** Of the rows in one reply. A reply is copied several times on its way out, on the thread that hears the stop. */
export const MAX_PAGE_BYTES = 4 * 1024 * 1024;

/** The rows of one reply to a listing. It takes its first row whatever the size, so that a reader always gets on. */
export class Page<Row> {
	readonly rows: Row[] = [];
	readonly #limit: number;
	#bytes = 0;

	constructor(limit: number) {
		this.#limit = limit;
	}

	get isFull(): boolean {
		return this.rows.length >= this.#limit || this.#bytes >= MAX_PAGE_BYTES;
	}

	/** False when the row belongs on the next page. */
	add(row: Row): boolean {
		if (this.isFull) return false;
		this.#bytes += Buffer.byteLength(JSON.stringify(row));
		if (this.#bytes > MAX_PAGE_BYTES && this.rows.length > 0) return false;
		this.rows.push(row);
		return true;
	}
}

/** A conversation's place in a listing. The id orders those that changed in the same millisecond. */
export interface Place {
	updatedAt: number;
	session_id: string;
}

export function comparePlaces(a: Place, b: Place): number {
	return a.updatedAt - b.updatedAt || Number(a.session_id > b.session_id) - Number(a.session_id < b.session_id);
}

export function cursorAt({ updatedAt, session_id }: Place): string {
	return `${updatedAt}/${session_id}`;
}

export const PLACE = field<Place>(CURSOR.expected, CURSOR.schema, (cursor: string) => {
	const [, time, session_id] = /^(\d{1,15})\/(.+)$/s.exec(cursor) ?? [];
	return session_id === undefined ? undefined : { updatedAt: Number(time), session_id };
});
