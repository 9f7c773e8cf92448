// Harper's own answers depend on whether an attribute is indexed: without an index, null is less than 5, and with one,
// null is not unequal to 'a'. Nor does null match a record that lacks the attribute. So we test each record ourselves.
import { comparable, compare, kindOf, timeOf } from './order.ts';

export type Row = Record<string, unknown>;
type Test = (stored: unknown, given: unknown) => boolean;

/** Only values of one kind have an order. A Date attribute can hold ISO text, as Harper leaves in a primary key. */
function ordered(admits: (order: number) => boolean): Test {
	return (stored, given) => {
		const value = given instanceof Date && typeof stored === 'string' ? timeOf(stored) : stored;
		return kindOf(comparable(value)) === kindOf(comparable(given)) && admits(compare(value, given));
	};
}

function inText(method: 'includes' | 'endsWith'): Test {
	return (stored, given) => comparable(stored) !== null && String(stored)[method](String(given));
}

function inAny(test: Test): Test {
	return (stored, given) => (Array.isArray(stored) ? stored.some((item) => test(item, given)) : test(stored, given));
}

const [atLeast, atMost] = [ordered((order) => order >= 0), ordered((order) => order <= 0)];
const same = inAny(ordered((order) => order === 0));
const equals: Test = (stored, given) => (given === null ? (stored ?? null) === null : same(stored, given));

const TESTS = {
	equals,
	not_equal: (stored, given) => !equals(stored, given),
	contains: inAny(inText('includes')),
	starts_with: (stored, given) => typeof stored === 'string' && stored.startsWith(String(given)),
	ends_with: inAny(inText('endsWith')),
	greater_than: ordered((order) => order > 0),
	greater_than_equal: atLeast,
	less_than: ordered((order) => order < 0),
	less_than_equal: atMost,
	between: (stored, given) => atLeast(stored, (given as unknown[])[0]) && atMost(stored, (given as unknown[])[1]),
} satisfies Record<string, Test>;

export const COMPARATORS = Object.keys(TESTS);

export interface Condition {
	attribute: string;
	comparator: keyof typeof TESTS;
	value: unknown;
}

const toNumber = (value: unknown): number => (String(value).trim() ? Number(String(value)) : NaN);

/** By Harper's name for an attribute's type. What does not convert is NaN, or an invalid date. */
const CONVERSIONS: Record<string, (value: unknown) => unknown> = {
	Int: toNumber,
	Long: toNumber,
	Float: toNumber,
	BigInt: (value) => (/^-?\d+$/.test(String(value)) ? BigInt(String(value)) : toNumber(value)),
	Date: (value) => (typeof value === 'number' ? value : new Date(timeOf(value))),
	Boolean: (value) => (/^(?:true|false)$/.test(String(value)) ? String(value) === 'true' : NaN),
	String,
	ID: String,
};

/**
 * The condition with its value in the attribute's type, where Harper knows one.
 * @throws {Error} For one that no record could meet, which would otherwise pass for an answer.
 */
export function typed(condition: Condition, type = ''): Condition {
	const { attribute, comparator, value } = condition;
	const fault = (words: string): Error => new Error(`the condition on ${attribute} ${words}`);
	if (comparator === 'between' ? !Array.isArray(value) || value.length !== 2 : Array.isArray(value)) {
		throw fault('needs one value, or for between a list of two');
	}
	if (value === null && comparator !== 'equals' && comparator !== 'not_equal') {
		throw fault('can have null only with equals or not_equal');
	}
	const convert = CONVERSIONS[type];
	if (!convert || value === null) return condition;
	if (convert !== String && /contains|_with/.test(comparator)) {
		if (type === 'Date' || comparator === 'starts_with') throw fault(`is for text; on a ${type}, use between`);
		return condition;
	}
	const values = [value].flat().map(convert);
	if (values.some((one) => comparable(one) === null))
		throw fault(`needs ${type === 'Date' ? 'an ISO date' : `a value of type ${type}`}`);
	return { ...condition, value: Array.isArray(value) ? values : values[0] };
}

/** With no conditions, every record meets them. */
export function meets(row: Row, conditions: readonly Condition[], operator: unknown): boolean {
	const holds = ({ attribute, comparator, value }: Condition): boolean => TESTS[comparator](row[attribute], value);
	return operator === 'or' && conditions.length > 0 ? conditions.some(holds) : conditions.every(holds);
}
