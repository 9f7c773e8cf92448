import { h } from './dom.ts';

const [MINUTE_MS, HOUR_MS, DAY_MS] = [60_000, 3_600_000, 86_400_000];
const RELATIVE = new Intl.RelativeTimeFormat('en');
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const DOLLARS = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });
const TO_THE_MINUTE = { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const MINUTES = new Intl.DateTimeFormat('en', TO_THE_MINUTE);
const SECONDS = new Intl.DateTimeFormat('en', { ...TO_THE_MINUTE, second: '2-digit' });

/** The browser's, in which the console shows and takes every time of day. */
export const TIME_ZONE = MINUTES.resolvedOptions().timeZone;

export function number(value: number): string {
	return value.toLocaleString('en');
}

export function compact(value: number): string {
	return COMPACT.format(value);
}

export function dollars(value: number): string {
	return value > 0 && value < 0.005 ? 'under $0.01' : DOLLARS.format(value);
}

export function count(value: number, noun: string): string {
	return `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/** The operations word an error as a clause. One that starts with a name, such as a field's, keeps its spelling. */
export function sentence(clause: string): string {
	return clause.replace(/^[a-z](?=[a-z]* (?!must ))/, (letter) => letter.toUpperCase()).replace(/[\w)]$/, '$&.');
}

function elapsed(seconds: number): string {
	return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** `tense` decides the words for less than a minute, by which two clocks may differ. */
function fromNow(time: number, tense: string | undefined): string {
	if (tense === 'elapsed') return elapsed(Math.max(0, Math.floor((Date.now() - time) / 1000)));
	const distance = (tense === 'future' ? Math.max : Math.min)(0, time - Date.now());
	const size = Math.abs(distance);
	if (size >= DAY_MS) return MINUTES.format(time);
	if (size >= HOUR_MS) return RELATIVE.format(Math.round(distance / HOUR_MS), 'hour');
	if (size >= MINUTE_MS) return RELATIVE.format(Math.round(distance / MINUTE_MS), 'minute');
	return tense === 'future' ? 'within a minute' : 'just now';
}

function timeElement(time: number, text: string, attributes = {}): HTMLElement {
	const date = new Date(time);
	return h('time', { datetime: date.toISOString(), title: String(date), ...attributes }, text);
}

export function clockTime(time: number): HTMLElement {
	return timeElement(time, SECONDS.format(time));
}

/** "5 minutes ago" or "in 2 hours", and a date beyond a day. */
export function relativeTime(time: number, tense: 'past' | 'future' = 'past'): HTMLElement {
	return timeElement(time, fromNow(time, tense), { 'data-tense': tense });
}

/** A stopwatch. Its ticks are kept from a screen reader. */
export function elapsedTime(since: number): HTMLElement {
	return timeElement(since, fromNow(since, 'elapsed'), { 'data-tense': 'elapsed', 'aria-hidden': 'true' });
}

export function updateRelativeTimes(): void {
	for (const element of document.querySelectorAll<HTMLTimeElement>('time[data-tense]')) {
		const text = fromNow(Date.parse(element.dateTime), element.dataset.tense);
		if (element.textContent !== text) element.textContent = text;
	}
}
