import type { FetchLogRecord } from '../../../operations/replies.ts';
import { addressOf, fullAddress, logAddress, mayRead, type Context } from '../screen.ts';
import { copyButton } from '../ui/controls.ts';
import { code, h, outside, type Child } from '../ui/dom.ts';
import { clockTime, count, number } from '../ui/format.ts';
import { badge, detail, facts, hint, meta } from '../ui/widgets.ts';
import { BASES, wordsFor } from './words.ts';

/** Our words for a code, and then the code itself, for an operator. */
function explained(name: string | undefined, cause?: string): Child {
	return name && [wordsFor(name), detail('', name, cause)];
}

function hopOf({ method, url, address, status, proxied, waived }: FetchLogRecord['hops'][number]): HTMLElement {
	return h(
		'li',
		{},
		h('p', {}, method && h('b', {}, code(method)), ' ', code(url)),
		meta(
			status === undefined ? 'No response' : `Status ${status}`,
			address && code(address),
			proxied && 'Through the proxy',
			waived && ['Sent only because the policy is not enforced. ', wordsFor(waived) ?? code(waived)]
		)
	);
}

function verdictOf({ decision, wouldRefuse, error, deniedBy }: FetchLogRecord): HTMLElement {
	if (decision === 'refused') return badge('bad', deniedBy ? 'Denied' : 'Refused');
	if (wouldRefuse) return badge('warn', 'Waived');
	if (error) return badge('warn', error === 'unfinished' ? 'Unfinished' : 'Failed');
	return badge('good', 'Allowed');
}

function outcomeOf({ hops, reason, error, decision, bytesSent, deniedBy, kept, offset }: FetchLogRecord): Child {
	if (deniedBy) return ['Denied by ', outside(deniedBy)];
	if (decision === 'refused' && bytesSent > 0) return 'Sent, and its redirect refused';
	const status = hops.at(-1)?.status;
	const plain =
		status === undefined
			? kept || offset !== undefined
				? 'Read from a kept response'
				: 'Not sent'
			: `Status ${status}`;
	return wordsFor(decision === 'refused' ? reason : error) ?? plain;
}

function conversationOf({ session_id, user }: FetchLogRecord, { access }: Context): Child {
	const readable = !session_id.startsWith('operator:') && mayRead(access, user);
	return meta(
		code(session_id),
		h('a', { href: logAddress({ session_id }) }, 'Its calls'),
		readable && h('a', { href: addressOf('conversations', session_id) }, 'Open it')
	);
}

export function recordOf(record: FetchLogRecord, context: Context, open: boolean): HTMLElement {
	const { id, time, user, hops, reason, rule, basis, error, message, approval_id, parent } = record;
	const { approvedBy, deniedBy, trustedBy } = record;
	const [first] = hops;
	const summary = h(
		'summary',
		{},
		h('span', {}, verdictOf(record)),
		h('span', { class: 'excerpt' }, first ? code(`${first.method ?? ''} ${first.url}`.trim()) : 'No URL was recorded'),
		meta(hops.length > 1 && count(hops.length, 'hop'), outcomeOf(record), ['for ', outside(user)], clockTime(time))
	);
	const sizes = `${count(record.bytesSent, 'byte')} sent, ${number(record.bytesReceived)} received`;
	const approval = approval_id && code(approval_id);
	const inside = [
		first && h('ol', { class: 'hops', 'aria-label': 'Hops' }, hops.map(hopOf)),
		record.confidential && hint('Something confidential had been read, so the record keeps no more than origins.'),
		facts([
			['Why it could go', basis && [BASES[basis], detail('', basis)]],
			['Reason', record.decision === 'refused' && explained(reason)],
			['Rule', rule && code(rule)],
			['Error', record.decision === 'allowed' && explained(error, reason)],
			['The model was told', message && outside(message)],
			['Approved by', approvedBy && outside(approvedBy)],
			['Denied by', deniedBy && outside(deniedBy)],
			['Host trusted by', trustedBy && outside(trustedBy)],
			[
				'Approval',
				approval && context.access.may.approve
					? h('a', { href: addressOf('approvals', approval_id) }, approval)
					: approval,
			],
			['Conversation', conversationOf(record, context)],
			['Main conversation', parent && code(parent)],
			['Node', outside(record.node)],
			['Transfer', `${sizes}, in ${number(Math.round(record.durationMs))} ms`],
		]),
		copyButton('Copy a link to this record', () => fullAddress(logAddress({ id }))),
	];
	return h('details', { class: 'record', open }, summary, h('div', {}, inside));
}
