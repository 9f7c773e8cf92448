// The one place that knows what earlier releases stored. Rows stay as they were written, and the operations show them so.
import { HTTP_FETCH } from '../../utility/hdbTerms.ts';
import type { Approval, HeldCall } from '../tools/approval.ts';
import type { Message } from './rows.ts';

export const ENTRY_VERSION = 2;

/** Version 1 has the free use of a single request under a name of its own. */
type OldMessage = Message & { typedUrl?: string; storedUrl?: string };

function upgradeMessage({ typedUrl, storedUrl, ...message }: OldMessage): Message {
	return { ...message, ...(typedUrl && { typedUrls: [typedUrl] }), ...(storedUrl && { storedUrls: [storedUrl] }) };
}

/** The earliest approvals have no list. One for a fetch names its settings first, ahead of any outside text. */
function objectionsOf({ objections, toolName, reason }: HeldCall): string[] {
	if (objections) return objections;
	if (toolName !== HTTP_FETCH) return ['destructive', 'approvalReason'];
	const [, settings = ''] = /^\S+ to \S+ needs approval \(([^)]*)\)/.exec(reason) ?? [];
	return settings.split(', ').map((setting) => setting.replace('agent.httpFetch.', ''));
}

/** Version 1 knew no second rule. Its approver sees the whole call, and so answers for that rule too. */
function upgradeCall<Call extends HeldCall>(call: Call): Call {
	return { ...call, objections: [...objectionsOf(call), 'untrustedInput'] };
}

function upgradeApproval(approval: Approval): Approval {
	return { ...upgradeCall(approval), ...(approval.queued && { queued: approval.queued.map(upgradeCall) }) };
}

export function upgradeRow<Row extends Message | Approval>(row: Row, version = 1): Row {
	if (version >= ENTRY_VERSION) return row;
	return ('role' in row ? upgradeMessage(row) : upgradeApproval(row)) as Row;
}
