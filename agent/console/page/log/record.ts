import type { FetchLogRecord } from '../../../operations/replies.ts';
import { code, h, outside, type Child } from '../ui/dom.ts';
import { clockTime, count, number } from '../ui/format.ts';
import { addressOf, logAddress, mayRead, type Context } from '../screen.ts';
import { badge, facts, hint, meta } from '../ui/widgets.ts';

export const BASIS_WORDS: Record<NonNullable<FetchLogRecord['basis']>, string> = {
	clean: 'Nothing confidential had been read',
	send_to: 'The host is in sendTo',
	typed_url: 'A prompt holds the URL',
	stored_url: 'A row holds the URL',
	trusted_host: 'An approver trusted the host',
	approval: 'It was approved',
	operator: 'An operator sent it',
};

function hopOf({ method, url, address, status, proxied, waived }: FetchLogRecord['hops'][number]): HTMLElement {
	return h(
		'li',
		{},
		h('p', {}, method && h('b', {}, code(method)), ' ', code(url)),
		meta(
			status === undefined ? 'No response' : `Status ${status}`,
			address && code(address),
			proxied && 'Through the proxy',
			waived && ['Sent only because of reportOnly: ', code(waived)]
		)
	);
}

function verdictOf({ decision, wouldRefuse, error }: FetchLogRecord): HTMLElement {
	if (decision === 'refused') return badge('bad', 'Refused');
	if (wouldRefuse) return badge('warn', 'Waived');
	if (error) return badge('warn', error === 'unfinished' ? 'Unfinished' : 'Failed');
	return badge('good', 'Allowed');
}

function conversationOf({ session_id, user }: FetchLogRecord, { access }: Context): Child {
	const readable = !session_id.startsWith('operator:') && mayRead(access, user);
	return meta(
		code(session_id),
		h('a', { href: logAddress({ session_id }) }, 'Its calls'),
		readable && h('a', { href: addressOf('conversations', session_id) }, 'Open it')
	);
}

export function recordOf(record: FetchLogRecord, context: Context): HTMLElement {
	const { time, user, hops, reason, rule, basis, error, message, approvedBy, trustedBy, approval_id, parent } = record;
	const [first] = hops;
	const outcome = reason ?? error ?? String(hops.at(-1)?.status ?? 'not sent');
	const summary = h(
		'summary',
		{},
		h('span', {}, verdictOf(record)),
		h('span', { class: 'excerpt' }, first ? code(`${first.method} ${first.url}`) : 'A call without a valid URL'),
		meta(hops.length > 1 && count(hops.length, 'hop'), outside(outcome), outside(user), clockTime(time))
	);
	const sizes = `${count(record.bytesSent, 'byte')} sent, ${number(record.bytesReceived)} received`;
	const inside = [
		h('ol', { class: 'hops', 'aria-label': 'Hops' }, hops.map(hopOf)),
		record.confidential && hint('Something confidential had been read, so the record has origins only.'),
		facts([
			['Basis', basis && [BASIS_WORDS[basis], ' ', code(basis)]],
			['Reason', reason && code(reason)],
			['Rule', rule && code(rule)],
			['Error', error && code(error)],
			['Message', message && outside(message)],
			['Approved by', approvedBy && outside(approvedBy)],
			['Host trusted by', trustedBy && outside(trustedBy)],
			['Approval', approval_id && code(approval_id)],
			['Conversation', conversationOf(record, context)],
			['Main conversation', parent && code(parent)],
			['Node', outside(record.node)],
			['Transfer', `${sizes}, in ${number(Math.round(record.durationMs))} ms`],
		]),
	];
	return h('details', { class: 'record' }, summary, h('div', {}, inside));
}
