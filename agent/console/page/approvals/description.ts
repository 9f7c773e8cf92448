import { describeHold, headlineOf, type Section } from '../../../tools/describeHold.ts';
import type { HeldCall } from '../../../tools/approval.ts';
import { button } from '../ui/controls.ts';
import { code, codeBlock, h, outside, prose, type Child } from '../ui/dom.ts';
import { detail, hint, notice } from '../ui/widgets.ts';

/** The last two labels of a name, or three where it ends as `co.uk` does. An address has none. */
const HOST_END = /[^.]+\.(?:(?:com?|org|net|gov|edu|ac)\.[a-z]{2}|[a-z][^.:]+)\.?(?::\d+)?$/;
const MAX_HOST_LENGTH = 260;

/** `bank.example.com.evil.example` starts as a name that the reader knows, so the eye is led to its end. */
function subjectOf(call: HeldCall): HTMLElement {
	const { subject } = headlineOf(call);
	const end = (call.request ?? call.browse) && HOST_END.exec(subject.slice(-MAX_HOST_LENGTH))?.[0];
	const start = end ? subject.slice(0, -end.length) : '';
	if (!end || start.split('.').length <= 2) return code(subject);
	return h('code', {}, h('span', { class: 'faint' }, outside(start)), h('u', {}, outside(end)));
}

/** What a call would do, and to what. */
export function headline(call: HeldCall): Child {
	const verb = h('span', { class: 'verb' }, outside(headlineOf(call).action));
	return [verb, ' ', h('strong', { class: 'subject' }, subjectOf(call))];
}

export function reasons(call: HeldCall): Child[] {
	const given = describeHold(call).reasons;
	const settings = new Set(given.map(({ setting }) => setting));
	return [...given.map(({ text }) => prose(text)), detail('Setting:', ...settings)];
}

/** The URL, whole, with its host in bold. */
function urlOf(url: string): HTMLElement {
	const [, start = '', host = '', rest = url] = /^(\w+:\/\/(?:[^/\\?#]*@)?)([^/\\?#]*)(.*)$/s.exec(url) ?? [];
	return h('code', { class: 'url' }, outside(start), h('b', {}, outside(host)), outside(rest));
}

function contentOf(section: Section): HTMLElement {
	if ('text' in section) return codeBlock(section.text);
	const lines: Child[] =
		'items' in section
			? section.items.map(code)
			: section.urls.map((url) => [section.method && [h('b', {}, code(section.method)), ' '], urlOf(url)]);
	const items = lines.map((line) => h('li', {}, line));
	return h('ul', {}, items);
}

/** Nothing is shortened, folded away or left to scroll: the approver answers for all of it. */
export function exactly(call: HeldCall): Child {
	const description = describeHold(call);
	const parts = description.sections.map((part) =>
		h('div', {}, h('p', { class: 'label' }, outside(part.label)), contentOf(part))
	);
	const wire = h('div', { class: 'wire' }, parts);
	const usual = wire.querySelector('.usual') && ' A dotted line marks a tab, a special space or a joiner.';
	return [wire, hint(description.hint, usual ?? undefined)];
}

/** For the top of the page, since one mark is easily missed in a long body. */
export function hiddenTextWarning(within: HTMLElement): Child {
	const first = within.querySelector('.wire mark');
	if (!first) return undefined;
	return notice(
		'bad',
		'It holds characters that you could not see',
		'They are marked in red, each by its code. They can carry data past you, so deny it unless you know why they are there.',
		button('Show the first', 'small', () => first.scrollIntoView({ block: 'center' }))
	);
}
