import { isIP } from 'node:net';
import { InvalidArgumentError } from 'commander';
import { methodNamed, METHODS } from '../../utility/config/options.ts';
import { parseTime, TIME_FORMS } from '../../utility/config/time.ts';

/** The most rows that an operation lists. */
export const MAX_LIMIT = 1000;

export function parseMethod(text: string): string {
	const method = methodNamed(text);
	if (!method) throw new InvalidArgumentError(`Give one of ${METHODS.join(', ')}.`);
	return method;
}

export function parseListenAddress(text: string): string {
	if (!isIP(text)) throw new InvalidArgumentError('Give an IP address, such as 127.0.0.1 or ::1.');
	return text;
}

export function parseCount(text: string): number {
	if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
	return Number(text);
}

export function parseLimit(text: string): number {
	const limit = /^\d+$/.test(text) ? Number(text) : 0;
	if (limit < 1 || limit > MAX_LIMIT) throw new InvalidArgumentError(`Give a whole number from 1 to ${MAX_LIMIT}.`);
	return limit;
}

/** Gives epoch milliseconds. */
export function parseMoment(text: string): number {
	const time = parseTime(text);
	if (time === undefined) throw new InvalidArgumentError(`Give ${TIME_FORMS}.`);
	return time;
}
