import type { AgentAccess, ApprovalList } from '../../operations/replies.ts';
import type { Api } from './api.ts';
import { approvalsScreen } from './approvals/screen.ts';
import { conversationsScreen } from './conversations/screen.ts';
import { header } from './header.ts';
import { jobsScreen } from './jobs/screen.ts';
import { logScreen } from './log/screen.ts';
import { places } from './place.ts';
import { policyScreen } from './policy/screen.ts';
import { poll } from './poll.ts';
import { addressOf, currentRoute, type Context, type Screen } from './screen.ts';
import { fill, h, outside } from './ui/dom.ts';
import { updateRelativeTimes } from './ui/format.ts';
import { empty, focusHeading } from './ui/widgets.ts';
import { usageScreen } from './usage/screen.ts';

const HEADER_POLL_MS = 4000;
const SLOW_AFTER_MS = 8000;

/** `needs` decides only what is offered. The operations decide what is allowed. */
const SCREENS = [
	{ name: 'approvals', label: 'Approvals', needs: 'approve', create: approvalsScreen },
	{ name: 'conversations', label: 'Conversations', needs: 'prompt', create: conversationsScreen },
	{ name: 'jobs', label: 'Jobs', needs: 'administer', create: jobsScreen },
	{ name: 'log', label: 'Fetch log', needs: 'audit', create: logScreen },
	{ name: 'usage', label: 'Usage', needs: 'audit', create: usageScreen },
	{ name: 'policy', label: 'Policy', needs: 'administer', create: policyScreen },
] as const;

function unavailable({ role, may }: AgentAccess, name: string): HTMLElement {
	const known = SCREENS.find((screen) => screen.name === name);
	const advice = ['Ask an administrator to add the role ', outside(role), ' to the agent’s settings.'];
	if (!Object.values(may).includes(true)) return empty('shield', 'Your role has no access to the agent', advice);
	if (!known) return empty('warning', 'There is no such page', 'Check the address, or choose a screen.');
	const title = `Your role cannot open ${known.label}`;
	return empty(known.name, title, known.needs === 'administer' ? 'It is for super users.' : advice);
}

/** The header, and the screen that the address names. `signal` ends with the sign-in. */
export function showShell(api: Api, access: AgentAccess, signal: AbortSignal, signOut: () => void): void {
	const context: Context = { api, access, refresh: () => refresh() };
	const [top, main] = [header(access, signOut), h('main')];
	const screens = new Map<string, Screen>();
	const place = places(main);
	let left = new AbortController();
	let [waiting, askedAt, lost] = [0, Infinity, false];

	const offered = () => SCREENS.filter(({ needs }) => context.access.may[needs]);

	function showHeader(): void {
		const connection = lost ? 'lost' : Date.now() - askedAt > SLOW_AFTER_MS ? 'slow' : 'good';
		top.show({ access: context.access, screens: offered(), current: currentRoute().screen, waiting, connection });
		updateRelativeTimes();
	}

	function showAddress(): void {
		const [first] = offered();
		if (first && ['', '#', '#/'].includes(location.hash)) history.replaceState(null, '', addressOf(first.name));
		place.leave();
		left.abort();
		left = new AbortController();
		const route = currentRoute();
		const entry = offered().find(({ name }) => name === route.screen);
		const screen = entry && (screens.get(entry.name) ?? entry.create(context));
		if (screen) screens.set(route.screen, screen);
		if (!screen?.element.isConnected) {
			fill(main, screen?.element ?? unavailable(context.access, route.screen));
			focusHeading(main);
		}
		screen?.show(route, left.signal);
		place.enter(location.hash);
		showHeader();
	}

	async function readAccess(): Promise<void> {
		askedAt = Date.now();
		const before = JSON.stringify(context.access.may);
		context.access = await api<AgentAccess>('get_agent_access', {}, signal);
		const { may } = context.access;
		if (JSON.stringify(may) !== before) {
			screens.clear();
			showAddress();
		}
		waiting = may.approve ? (await api<ApprovalList>('list_agent_approvals', { limit: 1 }, signal)).answerable : 0;
	}

	/** It goes on whatever Harper answers, also while that is starting and does not know the operation. */
	async function round(): Promise<number> {
		lost = await readAccess().then(
			() => false,
			() => true
		);
		askedAt = Infinity;
		if (!signal.aborted) showHeader();
		return HEADER_POLL_MS;
	}

	const refresh = poll({ signal, round });
	const clock = setInterval(showHeader, 1000);
	signal.addEventListener('abort', () => (left.abort(), clearInterval(clock)));
	addEventListener('hashchange', showAddress, { signal });
	addEventListener('online', refresh, { signal });
	fill(document.body, top.element, main);
	showAddress();
}
