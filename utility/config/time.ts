const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const AGE = /^(\d+)([smhd])$/;
/** A time of day must name its zone, since the server's and the operator's may differ. */
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?$/;

/** The last moment that 15 digits hold. */
export const MAX_TIME = 1e15 - 1;
export const DAY_MS = UNIT_MS.d!;

/** What `parseTime` takes as text, for an error message. */
export const TIME_FORMS = 'an age such as 15m, 2h or 7d, a date, or a time such as 2030-01-31T09:00Z';

function fromText(text: string): number {
	const [, count, unit = ''] = AGE.exec(text) ?? [];
	if (count) return Math.max(0, Date.now() - Number(count) * UNIT_MS[unit]!);
	const [, day = ''] = ISO_TIME.exec(text) ?? [];
	// `Date.parse` rolls 30 February over into March.
	return new Date(day).toJSON()?.startsWith(day) ? Date.parse(text) : NaN;
}

/** Gives epoch milliseconds, for a number of them or for one of `TIME_FORMS`. A date is its first moment in UTC. */
export function parseTime(value: unknown): number | undefined {
	const time = typeof value === 'string' ? fromText(value) : value;
	return typeof time === 'number' && time >= 0 && time <= MAX_TIME ? time : undefined;
}
