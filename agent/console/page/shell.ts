import type { AgentAccess, ApprovalList } from '../../operations/replies.ts';
import { approvalsScreen } from './approvals/screen.ts';
import { conversationsScreen } from './conversations/screen.ts';
import { fill, h, outside, refill } from './ui/dom.ts';
import { fetchLogScreen } from './log/screen.ts';
import { number, updateRelativeTimes } from './ui/format.ts';
import { icon } from './ui/icons.ts';
import { policyScreen } from './policy/screen.ts';
import { poll } from './poll.ts';
import { addressOf, currentRoute, type Context, type Screen } from './screen.ts';
import { badge, button, empty, failure, focusHeading, markCurrent } from './ui/widgets.ts';

const TITLE = document.title;
const HEADER_POLL_MS = 4000;

/** `needs` decides only what is offered. The operations decide what is allowed. */
const SCREENS = [
	{ name: 'approvals', label: 'Approvals', needs: 'approve', open: approvalsScreen },
	{ name: 'conversations', label: 'Conversations', needs: 'prompt', open: conversationsScreen },
	{ name: 'log', label: 'Fetch log', needs: 'audit', open: fetchLogScreen },
	{ name: 'policy', label: 'Policy', needs: 'administer', open: policyScreen },
] as const;

function unavailable({ role }: AgentAccess, name: string, hasScreens: boolean): Screen {
	const known = SCREENS.find((screen) => screen.name === name);
	const advice = ['Ask an administrator to add the role ', outside(String(role)), ' to the agent’s settings.'];
	if (!hasScreens) return { element: empty('shield', 'Your role has no access to the agent', advice) };
	if (known) return { element: empty(known.name, `Your role cannot open ${known.label}`, advice) };
	return { element: empty('warning', 'There is no such page', 'Check the address, or choose a screen.') };
}

/** The header, the navigation, and the screen that the address names. */
export function showShell(session: Omit<Context, 'refresh'>, signOut: () => void): void {
	const { api, signal } = session;
	let { access } = session;
	let waiting = 0;
	let open: { name: string; screen: Screen; left: AbortController } | undefined;
	let leftAddress = new AbortController();

	const nav = h('nav', { 'aria-label': 'Screens' });
	const waitingCount = h('span', { class: 'count' });
	const state = h('div', { class: 'state', role: 'status' });
	const trouble = h('div', { class: 'toast' });
	const main = h('main');
	const offered = () => SCREENS.filter(({ needs }) => access.may[needs]);

	function showHeader(): void {
		refill(nav, access.may, () =>
			offered().map(({ name, label }) =>
				h('a', { href: addressOf(name) }, icon(name), h('span', {}, label), name === 'approvals' && waitingCount)
			)
		);
		markCurrent(nav, addressOf(open?.name ?? ''));
		refill(state, access.enabled, () => (access.enabled ? badge('good', 'Agent on') : badge('bad', 'Agent stopped')));
		refill(waitingCount, waiting, () => waiting > 0 && [number(waiting), h('span', { class: 'unseen' }, ' waiting')]);
		const label = SCREENS.find(({ name }) => name === open?.name)?.label;
		document.title = `${waiting > 0 ? `(${waiting}) ` : ''}${label ? `${label} · ` : ''}${TITLE}`;
	}

	function leave(): void {
		leftAddress.abort();
		open?.left.abort();
		open = undefined;
	}

	function showAddress(): void {
		const [first] = offered();
		if (first && ['', '#', '#/'].includes(location.hash)) history.replaceState(null, '', addressOf(first.name));
		const route = currentRoute();
		if (open?.name !== route.screen) {
			leave();
			const left = new AbortController();
			const entry = offered().find(({ name }) => name === route.screen);
			const screen =
				entry?.open({ api, access, signal: left.signal, refresh }) ?? unavailable(access, route.screen, Boolean(first));
			open = { name: route.screen, screen, left };
			fill(main, screen.element);
			focusHeading(main);
		}
		leftAddress.abort();
		leftAddress = new AbortController();
		scrollTo(0, 0);
		open.screen.show?.(route, leftAddress.signal);
		showHeader();
	}

	const refresh = poll({
		signal,
		async round() {
			const before = JSON.stringify(access.may);
			access = await api<AgentAccess>('get_agent_access', {}, signal);
			if (JSON.stringify(access.may) !== before) {
				leave();
				showAddress();
			}
			waiting = access.may.approve ? (await api<ApprovalList>('list_agent_approvals', { limit: 1 }, signal)).total : 0;
			refill(trouble, undefined, () => undefined);
			showHeader();
			updateRelativeTimes();
			return HEADER_POLL_MS;
		},
		failed: (error) => refill(trouble, String(error), () => failure('This page may be out of date. Retrying…', error)),
	});

	const who = h('div', { class: 'who' }, outside(access.user), h('small', {}, outside(access.node)));
	const brand = h('div', { class: 'brand' }, icon('shield'), h('span', {}, TITLE));
	fill(document.body, h('header', {}, brand, nav, state, who, button('Sign out', 'quiet', signOut)), main, trouble);
	addEventListener('hashchange', showAddress, { signal });
	signal.addEventListener('abort', leave);
	showAddress();
}
