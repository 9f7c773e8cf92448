import type { CallRecord } from '../../utility/fetch/record/callRecord.ts';
import type { Message, SessionRow } from '../types.ts';

export interface FetchLogRecord extends CallRecord {
	id: string;
	/** When the call began, in epoch milliseconds. */
	time: number;
	node: string;
	session_id: string;
	toolCallId?: string;
	user: string;
	/** Of every hop. */
	hosts: string[];
	durationMs: number;
}

/** Of `list_agent_fetches`. */
export interface FetchPage {
	fetches: FetchLogRecord[];
	/** The `cursor` of the following page, while there is one. */
	next?: string;
}

/** Of `summarize_agent_fetches`. It counts hops. */
export interface FetchSummary {
	/** `waived` is the part of `allowed` that only `reportOnly` let through. */
	hosts: { host: string; allowed: number; refused: number; waived?: number }[];
	/** What was refused or waived, with each host spelled as an entry of `allow`. */
	refusals: { entry: string; reason: string; count: number }[];
	/** How many records `refusals` leaves out, because their host names may carry confidential data. */
	confidential: number;
	/** How many hops are missing from a list because it was full. */
	overflow?: number;
}

/** Of `get_agent_session`. */
export interface SessionReply extends SessionRow {
	messageCount: number;
	usage: NonNullable<Message['usage']>;
	runInFlight: boolean;
}

/** A row of `list_agent_sessions { summary: true }`. */
export type SessionSummary = Omit<SessionReply, 'messages'>;

/** Of `get_agent_status`. */
export interface AgentStatus {
	node: string;
	enabled: boolean;
	runs: number;
	waitingApprovals: number;
	calls: { allowed: number; refused: number; waived: number };
	/** The boot, from which `calls` counts. */
	since: number;
}

/** What `set_agent_config { replicated: true }` says of each other node. */
export interface NodeAnswer {
	node: string;
	error?: string;
}
