import { isIP } from 'node:net';
import { InvalidArgumentError } from 'commander';
import { METHODS } from '../../utility/config/options.ts';

const MAX_LIMIT = 1000;
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const ISO_TIME = /^\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?$/;

export function parseMethod(text: string): string {
	const method = METHODS.find((name) => name === text.toUpperCase());
	if (!method) throw new InvalidArgumentError(`Give one of ${METHODS.join(', ')}.`);
	return method;
}

export function parseAddress(text: string): string {
	if (!isIP(text)) throw new InvalidArgumentError('Give an IP address, such as 127.0.0.1 or ::1.');
	return text;
}

export function parseLimit(text: string): number {
	const limit = /^\d+$/.test(text) ? Number(text) : 0;
	if (limit < 1 || limit > MAX_LIMIT) throw new InvalidArgumentError(`Give a whole number from 1 to ${MAX_LIMIT}.`);
	return limit;
}

/** Gives epoch milliseconds. A time of day must name its zone, since the log is in UTC and the operator may not be. */
export function parseSince(text: string): number {
	const [, count, unit = ''] = /^(\d+)([smhd])$/.exec(text) ?? [];
	if (count) return Math.max(0, Date.now() - Number(count) * UNIT_MS[unit]!);
	const day = text.slice(0, 10);
	// `Date.parse` rolls 30 February over into March.
	if (ISO_TIME.test(text) && Date.parse(text) >= 0 && new Date(day).toISOString().startsWith(day)) {
		return Date.parse(text);
	}
	throw new InvalidArgumentError('Give an age such as 15m, 2h or 7d, a date, or a time such as 2030-01-31T09:00Z.');
}
