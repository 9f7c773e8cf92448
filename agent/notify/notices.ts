import type { EventEmitter } from 'node:events';
import { oneLine, shorten } from '../../utility/text.ts';
import { messageOf } from '../../utility/values.ts';
import type { NotifyEvent, NotifyOptions } from '../../utility/config/options.ts';
import type { Variables } from '../../utility/config/variables.ts';
import { compileNotify } from '../config/notifySettings.ts';
import type { EventSource, RunEvents } from '../conversation/events.ts';
import type { Host } from '../host.ts';
import type { Approval } from '../tools/approval.ts';
import type { Usage } from '../usage/types.ts';
import { Outbox } from './outbox.ts';
import { webhookOf } from './webhook.ts';

/** What a notice says of a job's run. */
interface EndedRun {
	id: string;
	status: string;
	cap?: string;
	dryRun: boolean;
	done: number;
	failed: number;
	usage: Usage;
}

/** Without `agent.notify` these do nothing. Neither throws, or waits for the receiver. */
export interface Notices {
	listen(this: void, events: EventEmitter<RunEvents>): void;
	jobEnded(this: void, job: string, run: EndedRun): void;
}

const SILENT: Notices = { listen() {}, jobEnded() {} };
const MAX_NAME_LENGTH = 200;

/** A name as code, in which a chat service makes no mention, link or markup. */
function quoted(name: string): string {
	return `\`${shorten(oneLine(name), MAX_NAME_LENGTH).replaceAll('`', "'")}\``;
}

function outcomeOf({ approved, expired, resolvedBy }: Approval): string {
	if (expired) return 'expired, since nobody answered it';
	return `was ${approved ? 'approved' : 'denied'}${resolvedBy === undefined ? '' : ` by ${quoted(resolvedBy)}`}`;
}

/** A chat service keeps text and opens links. So each field is picked by name, and none is one that the model chose. */
function noticesOf(host: Host, options: NotifyOptions, variables: Variables): Notices {
	const settings = compileNotify(options, variables);
	const { consoleUrl, events: chosen } = settings;
	const outbox = new Outbox(host, webhookOf(settings, variables));
	const { node } = host;

	/** `failure` is the further name by which `notify.events` can choose this notice. */
	function post(type: NotifyEvent, topic: string, text: string, data: object, failure?: NotifyEvent): void {
		if (chosen && !chosen.some((event) => event === type || event === failure)) return;
		outbox.post(topic, { type, timestamp: new Date().toISOString(), text, data: { ...data, node } });
	}
	const whose = ({ user }: EventSource): string => `${quoted(user)} on ${quoted(node)}`;
	const about = ({ id, user }: EventSource): object => ({ session_id: id, user });
	const pointerTo = ({ id }: Approval): string => (consoleUrl ? `${consoleUrl}#/approvals/${id}` : `approval ${id}`);

	return {
		listen(events) {
			events.on('approval.waiting', (source, approval) => {
				const text = `The agent waits for an approval, for ${whose(source)}: ${pointerTo(approval)}`;
				post('approval.waiting', source.id, text, { ...about(source), approval_id: approval.id });
			});
			events.on('approval.resolved', (source, approval) => {
				const { id, approved = false, resolvedBy, expired = false } = approval;
				const text = `The request for ${whose(source)} ${outcomeOf(approval)}: ${pointerTo(approval)}`;
				post('approval.resolved', source.id, text, {
					...about(source),
					approval_id: id,
					approved,
					resolvedBy,
					expired,
				});
			});
			events.on('run.ended', (source, status, errorCode) => {
				const outcome = errorCode ? `ended without an answer (${errorCode})` : 'completed';
				const text = `A run for ${whose(source)} ${outcome}: conversation ${source.id}`;
				const failed = errorCode && errorCode !== 'cancelled' && errorCode !== 'stopped';
				post('run.ended', source.id, text, { ...about(source), status, errorCode }, failed ? 'run.failed' : undefined);
			});
		},
		jobEnded(job, { id, status, cap, dryRun, done, failed, usage }) {
			const outcome = status === 'capped' ? `reached its cap on ${cap}` : `was ${status}`;
			const subject = `A ${dryRun ? 'dry run' : 'run'} of the job ${quoted(job)} on ${quoted(node)}`;
			const text = `${subject} ${outcome}, with ${done} done and ${failed} failed`;
			const data = { job, run_id: id, status, cap, dryRun, done, failed, usage };
			post('job.ended', job, text, data, failed > 0 || status === 'capped' ? 'job.failed' : undefined);
		},
	};
}

/** Also sends what the last process left undelivered. */
export function startNotices(host: Host, options: NotifyOptions | undefined, variables: Variables): Notices {
	try {
		return options ? noticesOf(host, options, variables) : SILENT;
	} catch (error) {
		host.log.error(`no notices are sent: ${messageOf(error)}`);
		return SILENT;
	}
}
