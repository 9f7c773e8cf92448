export interface Sort {
	attribute: string;
	descending?: boolean;
}

type Comparable = number | bigint | string | boolean | null;

const ISO_TIME = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)?)?$/;

/** Milliseconds since 1970, or NaN. A time without a zone is in UTC, wherever the server is. */
export function timeOf(value: unknown): number {
	if (typeof value === 'number' || value instanceof Date) return new Date(value).getTime();
	const [text, zone] = (typeof value === 'string' && ISO_TIME.exec(value)) || [];
	return text ? Date.parse(zone || text.length === 10 ? text : `${text}Z`) : NaN;
}

/** A date counts as its time, and a list or an object as no value. */
export function comparable(value: unknown): Comparable {
	if (value instanceof Date) return comparable(value.getTime());
	return typeof value === 'object' || value === undefined || Number.isNaN(value) ? null : (value as Comparable);
}

export function kindOf(value: Comparable): string {
	return typeof value === 'bigint' ? 'number' : typeof value;
}

/** Booleans, then numbers, then texts. Null is last in both directions, so that it heads no ranking. */
export function compare(first: unknown, second: unknown, descending = false): number {
	const [a, b] = [comparable(first), comparable(second)];
	if (a === null || b === null) return Number(a === null) - Number(b === null);
	const [left, right] = kindOf(a) === kindOf(b) ? [a, b] : [kindOf(a), kindOf(b)];
	return (left < right ? -1 : left > right ? 1 : 0) * (descending ? -1 : 1);
}

/** The first `count` items in that order, with ties as they came. It holds twice that many at most. */
export async function firstOf<Item>(
	items: AsyncIterable<Item>,
	count: number,
	order: (a: Item, b: Item) => number
): Promise<Item[]> {
	let kept: Item[] = [];
	for await (const item of items) if (kept.push(item) >= 2 * count) kept = kept.sort(order).slice(0, count);
	return kept.sort(order).slice(0, count);
}
