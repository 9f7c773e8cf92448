import type { SessionReply, SessionSummary } from '../../../operations/replies.ts';
import type { SessionStatus } from '../../../types.ts';
import { composer } from './composer.ts';
import { fill, h, outside, refill, type Child } from '../ui/dom.ts';
import { count, relativeTime } from '../ui/format.ts';
import { headline } from '../approvals/heldCall.ts';
import { poll, POLL_MS } from '../poll.ts';
import { addressOf, logAddress, type Context } from '../screen.ts';
import { Transcript } from './transcript.ts';
import {
	action,
	backLink,
	badge,
	button,
	failure,
	focusHeading,
	loading,
	meta,
	notice,
	section,
} from '../ui/widgets.ts';
import type { Tone } from '../ui/widgets.ts';

/** Below the 30 s after which many proxies give up on a request. */
const WAIT_MS = 25_000;
const BETWEEN_WAITS_MS = 100;
const MAX_SIDES = 1000;
/** Room for a phone's navigation. */
const BELOW_END_PX = 80;

const STATUSES: Record<SessionStatus, [Tone, string]> = {
	idle: ['plain', 'Idle'],
	running: ['busy', 'Running'],
	awaiting_approval: ['warn', 'Needs approval'],
	completed: ['good', 'Completed'],
	aborted: ['plain', 'Aborted'],
	error: ['bad', 'Failed'],
};

export function statusBadge(status: SessionStatus): HTMLElement {
	return badge(...STATUSES[status]);
}

function factsOf({ session_id, status, user, createdAt, usage }: SessionReply, { access }: Context): Child {
	return meta(
		statusBadge(status),
		outside(user),
		relativeTime(createdAt),
		count(usage.promptTokens + usage.completionTokens, 'token'),
		access.may.audit && h('a', { href: logAddress({ session_id }) }, 'Its fetch log')
	);
}

/** An approval is answered on its own screen alone, where all of it is in view. */
function stateOf({ status, lastError, pendingApprovals }: SessionReply, { access }: Context): Child {
	const approval = status === 'awaiting_approval' && pendingApprovals.find(({ resolved }) => !resolved);
	if (!approval) return lastError && notice(status === 'error' ? 'bad' : 'plain', outside(lastError));
	const { verb, subject } = headline(approval);
	const review = h('a', { class: 'button', href: addressOf('approvals', approval.id) }, 'Review it');
	return notice(
		'warn',
		h('strong', {}, 'Waiting for an approver'),
		h('p', {}, verb, ' ', subject),
		h('p', {}, outside(approval.reason)),
		access.may.approve && review
	);
}

function sidesOf(sides: SessionSummary[]): Child {
	const rows = sides
		.toSorted((a, b) => a.session_id.localeCompare(b.session_id, 'en', { numeric: true }))
		.map(({ session_id, title, status }) => {
			const name = h('span', { class: 'excerpt' }, outside((title ?? session_id).replace(/\s+/g, ' ')));
			return h('li', {}, name, statusBadge(status), h('a', { href: addressOf('conversations', session_id) }, 'Open'));
		});
	return rows.length > 0 && section(count(rows.length, 'side conversation'), h('ul', { class: 'sides' }, rows));
}

/** Shows a conversation, and follows it by long poll. */
export function showConversation(pane: HTMLElement, session_id: string, context: Context): void {
	const { api, signal } = context;
	const transcript = new Transcript();
	let latest: SessionReply | undefined;

	const [body, head, sides, outcome] = [h('div', {}, loading()), h('div'), h('div'), h('div')];
	const state = h('div', { role: 'status' });
	const prompt = composer(context, session_id, context.refresh);
	const cancel = button('Cancel the run', 'danger', () =>
		action(outcome, 'The run was not cancelled', () => api('cancel_agent_run', { session_id }))
	);
	fill(pane, backLink(addressOf('conversations'), 'All conversations'), body);

	/** New messages are scrolled into view, unless the reader has gone up to an older one. */
	const isAtEnd = (): boolean => body.getBoundingClientRect().bottom <= innerHeight;

	function draw({ parent }: SessionReply): void {
		const title = h('h2', { tabindex: '-1' }, parent ? 'Side conversation' : 'Conversation');
		const up = parent && h('a', { href: addressOf('conversations', parent) }, 'Back to its main conversation');
		const controls = !parent && [cancel, outcome, prompt];
		fill(body, h('article', { class: 'card' }, title, head, up, transcript.element, sides, state, controls));
		focusHeading(body);
	}

	const refreshSides = poll({
		signal,
		async round() {
			if (!transcript.browses) return WAIT_MS;
			const fields = { parent: session_id, summary: true, titles: true, limit: MAX_SIDES };
			const { sessions } = await api<{ sessions: SessionSummary[] }>('list_agent_sessions', fields, signal);
			refill(sides, sessions, () => sidesOf(sessions));
			return latest?.status === 'running' ? POLL_MS : WAIT_MS;
		},
		failed: (error) => refill(sides, String(error), () => failure('The side conversations cannot be listed', error)),
	});

	poll({
		signal,
		async round() {
			const wait = latest && { after: transcript.length, status: latest.status, waitMs: WAIT_MS };
			const reply = await api<SessionReply>('get_agent_session', { session_id, ...wait }, signal);
			const { status, lastError, usage, pendingApprovals } = reply;
			const follow = latest && reply.messages.length > 0 && isAtEnd();
			if (!latest) draw(reply);
			transcript.add(reply);
			refill(head, [status, usage], () => factsOf(reply, context));
			refill(state, [status, lastError, pendingApprovals], () => stateOf(reply, context));
			prompt.hidden = status === 'running' || status === 'awaiting_approval';
			cancel.hidden = !prompt.hidden;
			if (follow) scrollTo(0, scrollY + Math.max(0, body.getBoundingClientRect().bottom - innerHeight + BELOW_END_PX));
			if (status !== latest?.status) context.refresh();
			latest = reply;
			refreshSides();
			return BETWEEN_WAITS_MS;
		},
		failed: (error) =>
			refill(latest ? state : body, String(error), () => failure('The conversation cannot be read', error)),
	});
}
