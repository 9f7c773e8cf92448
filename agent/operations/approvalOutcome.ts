import { HTTP_FETCH } from '../../utility/hdbTerms.ts';
import type { SessionStore } from '../conversation/session.ts';
import { entryId, type Header } from '../conversation/sessionTables.ts';
import { endingOf, type ApprovalOutcome, type Delivery } from '../tools/describeOutcome.ts';
import { succeeded, neverRan } from '../tools/toolResult.ts';
import type { Approval } from '../tools/approval.ts';
import type { Message } from '../conversation/rows.ts';
import type { FetchLog } from './fetchLog.ts';
import type { FetchLogRecord } from './replies.ts';

export interface Found {
	header: Header;
	approval: Approval;
	/** Those that the conversation asked for afterwards, oldest first. */
	later: Pick<Approval, 'id' | 'position' | 'resolved'>[];
}

interface Sources {
	sessions: SessionStore;
	fetchLog: FetchLog;
}

function wasCutOff(message: Message | undefined): boolean {
	return /^\{"ok":false,"error":"(?:cancelled_by_operator|interrupted)"/.test(message?.content ?? '');
}

/** A call's error cannot tell: a refused redirect and a failed `select` both come after the request has gone. */
function deliveryIn({ hops, bytesSent, error }: FetchLogRecord): Delivery {
	if (hops.some(({ status }) => status !== undefined)) return 'done';
	if (error === 'unfinished') return 'unknown';
	return bytesSent > 0 ? 'failed' : 'not_sent';
}

/** Oldest first, and so in the order of the calls that the approval covered. */
async function recordsUnder(fetchLog: FetchLog, { header, approval }: Found): Promise<FetchLogRecord[]> {
	const query = { session_id: header.session_id, approval_id: approval.id, since: approval.createdAt };
	const records: FetchLogRecord[] = [];
	for await (const record of fetchLog.records(query)) if (!record.parent) records.unshift(record);
	return records;
}

async function deliveriesOf({ sessions, fetchLog }: Sources, found: Found): Promise<Delivery[]> {
	const { header, approval, later } = found;
	const calls = [approval, ...(approval.queued ?? [])];
	const fetches = calls.filter(({ toolName }) => toolName === HTTP_FETCH);
	let records: FetchLogRecord[] | undefined;

	async function messageAt(position: number): Promise<Message | undefined> {
		const entry = await sessions.tables.entries.get(entryId(header.session_id, 'messages', position));
		return entry ? JSON.parse(entry.json) : header.messages?.[position];
	}

	async function deliveryOf(call: (typeof calls)[number]): Promise<Delivery> {
		const [first, { position }] = [call === approval, call];
		if (!approval.approved && (first || endingOf(approval) === 'cancelled')) return 'not_sent';
		if (position === undefined) return 'unknown';
		if ((later[0]?.position ?? Infinity) <= position) return 'asked_again';
		const result = await messageAt(position);
		if (!result) return 'pending';
		if (succeeded(result)) return 'done';
		// Only the first of the calls that were cut off can have been under way.
		if (neverRan(result) || (!first && wasCutOff(await messageAt(position - 1)))) return 'not_sent';
		if (call.toolName !== HTTP_FETCH) return wasCutOff(result) ? 'unknown' : 'failed';
		const record = (records ??= await recordsUnder(fetchLog, found))[fetches.indexOf(call)];
		if (record) return deliveryIn(record);
		// No request leaves without a record. A queued one may have gone by trust, under no approval.
		return first && fetchLog.reaches(approval.createdAt) ? 'not_sent' : 'unknown';
	}

	const deliveries: Delivery[] = [];
	for (const call of calls) deliveries.push(await deliveryOf(call));
	return deliveries;
}

/** For an approval that is resolved. */
export async function outcomeOf(sources: Sources, found: Found): Promise<ApprovalOutcome> {
	const { approval, later } = found;
	return {
		ending: endingOf(approval),
		by: approval.expired ? undefined : approval.resolvedBy,
		at: approval.resolvedAt,
		deliveries: await deliveriesOf(sources, found),
		next: later.find(({ resolved }) => !resolved)?.id,
	};
}
