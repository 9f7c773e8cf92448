// JSON.parse and JSON.stringify, with long numbers passed through them as marked strings.
import { randomUUID } from 'node:crypto';
import { EvaluationError, digitsOf, numberFrom } from './numbers.ts';
import { MAX_JSON_NESTING } from './types.ts';

const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}([^"]+)"`, 'g');
const MAY_BE_LONG = /[\d.]{16}|\de/i;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.e+-]*)/gi;

export class TooDeep extends Error {}

function unmark(value: unknown, depth: number): unknown {
	if (typeof value === 'string') return value.startsWith(MARK) ? Symbol(value.slice(MARK.length)) : value;
	if (typeof value !== 'object' || value === null) return value;
	if (depth >= MAX_JSON_NESTING) throw new TooDeep();
	const members = value as Record<string, unknown>;
	for (const key of Array.isArray(value) ? value.keys() : Object.keys(value))
		members[key] = unmark(members[key], depth + 1);
	return value;
}

function mark(token: string, digits: string | undefined): string {
	return digits && typeof numberFrom(digits) === 'symbol' ? `"${MARK}${digits}"` : token;
}

export function parseExact(text: string): unknown {
	if (!MAY_BE_LONG.test(text)) return unmark(JSON.parse(text), 0);
	// Marking could make JSON of what is not.
	JSON.parse(text);
	return unmark(JSON.parse(text.replace(STRING_OR_NUMBER, mark)), 0);
}

/** Stops as soon as it is past `maxChars`, since a small value can name one part any number of times. */
export function stringifyExact(value: unknown, maxChars = Infinity): string {
	let least = 0;
	function check(length: number): void {
		if (length > maxChars) throw new EvaluationError(`its value is longer than the limit of ${maxChars} characters`);
	}
	const text = JSON.stringify(value, (_, member: unknown) => {
		check((least += typeof member === 'string' ? member.length + 2 : 1));
		return typeof member === 'symbol' ? MARK + digitsOf(member) : member;
	}).replace(MARKED, '$1');
	check(text.length);
	return text;
}
