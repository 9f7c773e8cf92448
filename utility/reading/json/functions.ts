// What replaces the library's own where that rounds a long number, or is wrong: it sorts numbers as text, and its
// max_by finds nothing among strings.
import { isNumber } from 'lossless-json';
import { isRecord } from '../../values.ts';
import { stringifyExact } from './exactJson.ts';
import { calculate, compareNumbers, EvaluationError, isNumeric, numberFrom, round, type Numeric } from './numbers.ts';

/** An expression reference, such as `&price`. */
export type Key = (item: unknown) => unknown;

export function typeOf(value: unknown): string {
	if (value === null) return 'null';
	if (Array.isArray(value)) return 'array';
	if (typeof value === 'function') return 'expression';
	return isNumeric(value) ? 'number' : typeof value;
}

function expected(wanted: string, value: unknown): never {
	throw new EvaluationError(`expected ${wanted}, and got ${typeOf(value)}`);
}

const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : expected('an array', value));
const number = (value: unknown): Numeric => (isNumeric(value) ? value : expected('a number', value));
const string = (value: unknown): string => (typeof value === 'string' ? value : expected('a string', value));
const key = (value: unknown): Key => (typeof value === 'function' ? (value as Key) : expected('&key', value));

export function equal(a: unknown, b: unknown): boolean {
	if (a === b) return true;
	if (isNumeric(a) && isNumeric(b)) return compareNumbers(a, b) === 0;
	if (Array.isArray(a) && Array.isArray(b))
		return a.length === b.length && a.every((item, index) => equal(item, b[index]));
	if (!isRecord(a) || !isRecord(b)) return false;
	const names = Object.keys(a);
	return (
		names.length === Object.keys(b).length && names.every((name) => Object.hasOwn(b, name) && equal(a[name], b[name]))
	);
}

/** Undefined unless both are numbers, or both are strings, which go by code point. */
export function compare(a: unknown, b: unknown): number | undefined {
	if (isNumeric(a) && isNumeric(b)) return compareNumbers(a, b);
	if (typeof a !== 'string' || typeof b !== 'string') return undefined;
	let index = 0;
	while (index < a.length && a[index] === b[index]) index++;
	return (a.codePointAt(index) ?? -1) - (b.codePointAt(index) ?? -1);
}

function sorted(items: unknown, keyOf: Key = (item) => item, direction = 1): unknown[] {
	const keyed = list(items).map((item) => ({ item, by: keyOf(item) }));
	const odd = keyed.find(({ by }) => compare(by, keyed[0]!.by) === undefined);
	if (odd) expected('only numbers or only strings', odd.by);
	return keyed.sort((a, b) => compare(a.by, b.by)! * direction).map(({ item }) => item);
}

function sum(items: unknown): Numeric {
	return list(items).reduce<Numeric>((total, item) => calculate('Plus', total, number(item)), 0);
}

function groupBy(items: unknown, keyOf: unknown): unknown {
	const groups: Record<string, unknown[]> = Object.create(null);
	for (const item of list(items)) (groups[string(key(keyOf)(item))] ??= []).push(item);
	return groups;
}

function toNumber(value: unknown): Numeric | null {
	if (typeof value !== 'string') return isNumeric(value) ? value : null;
	const digits = value.trim().replace(/^\+?(-?)0*(?=\d)/, '$1');
	return isNumber(digits) ? numberFrom(digits) : null;
}

/** Each takes as many arguments as it declares. */
export const FUNCTIONS: Record<string, (...values: unknown[]) => unknown> = {
	abs: (value) => (compareNumbers(number(value), 0) < 0 ? calculate('Minus', 0, value) : value),
	avg: (items) => (list(items).length > 0 ? calculate('Divide', sum(items), list(items).length) : null),
	ceil: (value) => round('ceil', number(value)),
	contains: (whole, part) =>
		typeof whole === 'string'
			? typeof part === 'string' && whole.includes(part)
			: list(whole).some((item) => equal(item, part)),
	floor: (value) => round('floor', number(value)),
	group_by: groupBy,
	map: (keyOf, items) => list(items).map((item) => key(keyOf)(item)),
	max: (items) => sorted(items, undefined, -1)[0] ?? null,
	max_by: (items, keyOf) => sorted(items, key(keyOf), -1)[0] ?? null,
	min: (items) => sorted(items)[0] ?? null,
	min_by: (items, keyOf) => sorted(items, key(keyOf))[0] ?? null,
	sort: (items) => sorted(items),
	sort_by: (items, keyOf) => sorted(items, key(keyOf)),
	sum,
	to_array: (value) => (Array.isArray(value) ? value : [value]),
	to_number: toNumber,
	to_string: (value) => (typeof value === 'string' ? value : stringifyExact(value)),
	type: typeOf,
};
