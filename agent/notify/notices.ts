import type { EventEmitter } from 'node:events';
import { oneLine, shorten } from '../../utility/text.ts';
import type { EventSource, RunEvents } from '../conversation/events.ts';
import type { Approval } from '../types.ts';
import type { Webhook } from './webhook.ts';

interface Origin {
	node: string;
	consoleUrl?: string;
}

const MAX_NAME_LENGTH = 200;

/** A name as code, in which Slack and its like make no mention, link or markup. */
function quoted(name: string): string {
	const text = oneLine(shorten(name, MAX_NAME_LENGTH)).replaceAll('`', "'");
	return `\`${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}\``;
}

function outcomeOf({ approved, expired, resolvedBy }: Approval): string {
	if (expired) return 'expired, since nobody answered it';
	return `was ${approved ? 'approved' : 'denied'}${resolvedBy === undefined ? '' : ` by ${quoted(resolvedBy)}`}`;
}

/** A chat service keeps text and opens links. So each field is picked by name, and none is one that the model chose. */
export function sendNotices(events: EventEmitter<RunEvents>, webhook: Webhook, { node, consoleUrl }: Origin): void {
	function post(type: keyof RunEvents, { id, user }: EventSource, text: string, data: object): void {
		webhook.post(id, {
			type,
			timestamp: new Date().toISOString(),
			text,
			data: { session_id: id, user, node, ...data },
		});
	}
	const whose = ({ user }: EventSource): string => `${quoted(user)} on ${quoted(node)}`;
	const pointerTo = ({ id }: Approval): string => (consoleUrl ? `${consoleUrl}#/approvals/${id}` : `approval ${id}`);

	events.on('approval.waiting', (source, approval) => {
		const text = `The agent waits for an approval, for ${whose(source)}: ${pointerTo(approval)}`;
		post('approval.waiting', source, text, { approval_id: approval.id });
	});
	events.on('approval.resolved', (source, approval) => {
		const { id, approved = false, resolvedBy, expired = false } = approval;
		const text = `The request for ${whose(source)} ${outcomeOf(approval)}: ${pointerTo(approval)}`;
		post('approval.resolved', source, text, { approval_id: id, approved, resolvedBy, expired });
	});
	events.on('run.ended', (source, status) => {
		post('run.ended', source, `A run for ${whose(source)} ended as ${status}: conversation ${source.id}`, { status });
	});
}
