import { h } from './dom.ts';

const UNITS = [
	['day', 86_400_000],
	['hour', 3_600_000],
	['minute', 60_000],
] as const;
const RELATIVE = new Intl.RelativeTimeFormat('en', { style: 'short' });
const ABSOLUTE = new Intl.DateTimeFormat('en', {
	month: 'short',
	day: 'numeric',
	hour: '2-digit',
	minute: '2-digit',
	second: '2-digit',
	hourCycle: 'h23',
});

export function number(value: number): string {
	return value.toLocaleString('en');
}

export function count(value: number, noun: string): string {
	return `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
}

function fromNow(time: number, ahead: boolean): string {
	const distance = time - Date.now();
	const [unit, size] = UNITS.find(([, length]) => Math.abs(distance) >= length) ?? [];
	if (unit && size) return RELATIVE.format(Math.round(distance / size), unit);
	return ahead ? 'within a minute' : 'just now';
}

function timeElement(time: number, text: string, attributes = {}): HTMLElement {
	const date = new Date(time);
	return h('time', { datetime: date.toISOString(), title: String(date), ...attributes }, text);
}

export function clockTime(time: number): HTMLElement {
	return timeElement(time, ABSOLUTE.format(time));
}

/** @param tense Decides the words for less than a minute, by which two clocks may differ. */
export function relativeTime(time: number, tense: 'past' | 'future' = 'past'): HTMLElement {
	return timeElement(time, fromNow(time, tense === 'future'), { 'data-tense': tense });
}

export function updateRelativeTimes(): void {
	for (const element of document.querySelectorAll<HTMLTimeElement>('time[data-tense]')) {
		const text = fromNow(Date.parse(element.dateTime), element.dataset.tense === 'future');
		if (element.textContent !== text) element.textContent = text;
	}
}
