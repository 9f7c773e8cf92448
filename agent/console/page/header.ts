import type { AgentAccess } from '../../operations/replies.ts';
import { addressOf } from './screen.ts';
import { brand, TITLE } from './signIn.ts';
import { button } from './ui/controls.ts';
import { h, outside, refill, type Child } from './ui/dom.ts';
import { number, relativeTime } from './ui/format.ts';
import { icon, type IconName } from './ui/icons.ts';
import { badge, markCurrent, type Tone } from './ui/widgets.ts';

export interface HeaderState {
	access: AgentAccess;
	screens: readonly { name: IconName; label: string }[];
	current: string;
	/** How many approvals this user may answer. */
	waiting: number;
	connection: 'good' | 'slow' | 'lost';
}

/** The words of the badge, and those of the banner. While Harper is silent, nothing is known of the agent. */
function conditionOf({ connection, access: { enabled, stopped } }: HeaderState): [Tone, string, Child?] {
	if (connection === 'lost') return ['warn', 'No connection', 'This page may be out of date. Trying again…'];
	if (connection === 'slow') return ['warn', 'Slow connection', 'This page may be out of date.'];
	if (enabled) return ['good', 'Agent on'];
	if (!stopped) return ['bad', 'Agent off', 'The agent is turned off in its settings.'];
	return ['bad', 'Agent stopped', ['Stopped by ', outside(stopped.user), ' ', relativeTime(stopped.time), '.']];
}

export function header({ user, node }: AgentAccess, signOut: () => void) {
	const nav = h('nav', { 'aria-label': 'Screens' });
	const count = h('span', { class: 'count' });
	const condition = h('div', { class: 'state', role: 'status' });
	const who = h('div', { class: 'who' }, outside(user), h('small', {}, outside(node)));

	function show(state: HeaderState): void {
		const { screens, current, waiting, connection, access } = state;
		refill(nav, screens, () =>
			screens.map(({ name, label }) =>
				h('a', { href: addressOf(name) }, icon(name), h('span', {}, label), name === 'approvals' && count)
			)
		);
		markCurrent(nav, addressOf(current));
		refill(count, waiting, () => waiting > 0 && [number(waiting), h('span', { class: 'unseen' }, ' waiting')]);
		refill(condition, [connection, access.enabled, access.stopped], () => {
			const [tone, words, banner] = conditionOf(state);
			return [badge(tone, words), banner && h('p', { class: `banner ${tone}` }, banner)];
		});
		const label = screens.find(({ name }) => name === current)?.label;
		document.title = `${waiting > 0 ? `(${waiting}) ` : ''}${label ? `${label} · ` : ''}${TITLE}`;
	}

	return { element: h('header', {}, brand(), nav, condition, who, button('Sign out', 'quiet', signOut)), show };
}
