import { logAddress } from '../screen.ts';
import { button, field, form, select, textInput } from '../ui/controls.ts';
import { h } from '../ui/dom.ts';
import { TIME_ZONE } from '../ui/format.ts';
import { hint } from '../ui/widgets.ts';
import { BASES, REASONS } from './words.ts';

/** As the address has them. A time is in epoch milliseconds, or in any form that the operations take. */
export type Filters = Record<string, string>;

export const METHODS = Object.fromEntries(
	['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'].map((name) => [name, name])
);

const ANY = { '': 'Any' };
const text =
	(placeholder = '') =>
	(name: string) =>
		textInput({ name, placeholder });
const choice = (options: Record<string, string>) => (name: string) => select(name, { ...ANY, ...options });
const moment = (name: string) => textInput({ name, type: 'datetime-local' });

/** Each filter's label and control. The first few are always in view. */
const FILTERS: Record<string, [string, (name: string) => HTMLInputElement | HTMLSelectElement]> = {
	host: ['Host', text('example.com')],
	decision: ['Decision', choice({ allowed: 'Allowed', refused: 'Refused' })],
	since: ['From', moment],
	until: ['Until', moment],
	user: ['User', text()],
	method: ['Method', choice(METHODS)],
	sent: ['Sent', choice({ true: 'Something was sent', false: 'Nothing was sent' })],
	approved: ['Approved', choice({ true: 'By a person', false: 'Not by a person' })],
	approver: ['Approver', text('who approved or denied')],
	reason: ['Why it was refused', choice(REASONS)],
	basis: ['Why the guard let it go', choice(BASES)],
	session_id: ['Conversation id', text()],
	approval_id: ['Approval id', text()],
	id: ['Record id', text()],
};
const ALWAYS_SHOWN = 4;

const isTime = (name: string): boolean => name === 'since' || name === 'until';

/** A filter that was dropped would widen the result unseen, so one that is not ours is an error. */
export function faultIn(query: URLSearchParams): string | undefined {
	for (const name of query.keys()) {
		if (!Object.hasOwn(FILTERS, name)) return `there is no filter named ${name}`;
		if (query.getAll(name).length > 1) return `the filter ${name} is given twice`;
	}
	return undefined;
}

/** What does not fit its filter goes as it is, for Harper to refuse. */
export function fieldsOf(filters: Filters): Record<string, unknown> {
	const typed = Object.entries(filters).map(([name, value]) => {
		if (isTime(name) && /^\d+$/.test(value)) return [name, Number(value)];
		return [name, ['sent', 'approved'].includes(name) && /^(true|false)$/.test(value) ? value === 'true' : value];
	});
	return Object.fromEntries(typed);
}

/** What a picker shows for a moment: the minute, in the browser's zone. */
function pickerText(epochMs: string): string {
	const time = Number(epochMs || NaN);
	return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16) ?? '';
}

/** @param again Called when a search is for the address that is shown. */
export function filterForm(again: () => void) {
	const controls = Object.entries(FILTERS).map(([name, [, create]]) => create(name));
	const fields = Object.values(FILTERS).map(([label], index) => field(label, controls[index]!));
	let shown: Filters = {};

	function valueOf({ name, value }: (typeof controls)[number]): string {
		if (!isTime(name) || !value) return value.trim();
		// A link's time is finer than a picker's.
		return value === pickerText(shown[name] ?? '') ? shown[name]! : String(Date.parse(value));
	}

	function apply(): void {
		const given = controls.map((control) => [control.name, valueOf(control)]).filter(([, value]) => value);
		const address = logAddress(Object.fromEntries(given));
		if (location.hash === address) again();
		else location.hash = address;
	}

	function show(filters: Filters): void {
		if (JSON.stringify(filters) === JSON.stringify(shown)) return;
		shown = filters;
		for (const control of controls) {
			const value = filters[control.name] ?? '';
			control.value = isTime(control.name) ? pickerText(value) : value;
			if (control instanceof HTMLSelectElement && control.value !== value) {
				control.add(h('option', { value, selected: true }, 'As in the link'));
			}
		}
		more.open ||= controls.slice(ALWAYS_SHOWN).some(({ name, value }) => value && name !== 'id');
	}

	const group = (members: HTMLElement[]): HTMLElement => h('div', { class: 'fields' }, members);
	const more = h('details', {}, h('summary', {}, 'More filters'), group(fields.slice(ALWAYS_SHOWN)));
	const clear = button('Clear', 'quiet', () => (controls.forEach((control) => (control.value = '')), apply()));
	const buttons = h(
		'div',
		{ class: 'buttons' },
		hint(`Times are in ${TIME_ZONE}.`),
		clear,
		h('button', { class: 'primary' }, 'Search')
	);
	return { element: form('card filters', apply, group(fields.slice(0, ALWAYS_SHOWN)), more, buttons), show };
}
