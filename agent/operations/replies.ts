import type { CallRecord } from '../../utility/gate/callRecord.ts';
import type { ApprovalOutcome } from '../tools/describeOutcome.ts';
import type { Approval } from '../tools/approval.ts';
import type { Message, SessionRow, WaitingFor } from '../conversation/rows.ts';

export type { RunErrorCode, WaitingFor } from '../conversation/rows.ts';
export type { UsageGroup, UsageReport, UsageTotals } from '../usage/types.ts';

export interface FetchLogRecord extends CallRecord {
	id: string;
	/** When the call began, in epoch milliseconds. */
	time: number;
	node: string;
	session_id: string;
	toolCallId?: string;
	user: string;
	deniedBy?: string;
	/** Of every hop. */
	hosts: string[];
	durationMs: number;
}

/** Of `list_agent_fetches`. */
export interface FetchPage {
	fetches: FetchLogRecord[];
	/** The `cursor` of the following page, while there is one. */
	next?: string;
	/** The filters of these names in epoch milliseconds, so that a link made from an age does not drift. */
	since?: number;
	until?: number;
}

/** Of `list_agent_fetches { format: 'csv' }`. Only the first page has the header, so the pages can be joined. */
export interface FetchCsvPage extends Omit<FetchPage, 'fetches'> {
	csv: string;
	count: number;
}

/** Of `summarize_agent_fetches`. Its lists count hops. */
export interface FetchSummary {
	/** The records that match. `sent` counts as the filter of that name does. */
	calls: { total: number; allowed: number; refused: number; sent: number };
	/** `waived` is the part of `allowed` that only `reportOnly` let through. */
	hosts: { host: string; allowed: number; refused: number; waived?: number }[];
	/** What was refused or waived, with each host spelled as an entry of `allow`. */
	refusals: { entry: string; reason: string; count: number }[];
	/** How many records `refusals` leaves out, because their host names may carry confidential data. */
	confidential: number;
	/** How many hops are missing from a list because it was full. */
	overflow?: number;
}

/** Of `agent_prompt`. A repeat of an `idempotency_key` gets the same, also once the run has ended. */
export interface PromptReply {
	session_id: string;
	status: 'running';
}

/** Of `get_agent_session`. */
export interface SessionReply extends SessionRow {
	messageCount: number;
	/** With that of its side conversations. */
	usage: NonNullable<Message['usage']>;
	runInFlight: boolean;
	/** While it runs. */
	waitingFor?: WaitingFor;
	/** With `list_agent_sessions { titles: true }`: the start of the first prompt. */
	title?: string;
	/** In a listing, for a conversation that is larger than a page. It has no messages: `get_agent_session` gives them. */
	messagesCut?: true;
}

/** A row of `list_agent_sessions { summary: true }`. */
export type SessionSummary = Omit<SessionReply, 'messages'>;

/** Of `list_agent_sessions`. */
export interface SessionList<Row = SessionSummary> {
	/** The latest to change first. */
	sessions: Row[];
	/** The `cursor` of the following page. With `search`, a page may be short or empty and still have one. */
	next?: string;
}

/** A row of `list_agent_approvals`. It holds no tool result. */
export interface WaitingApproval extends Approval {
	/** The same as `id`. */
	approval_id: string;
	session_id: string;
	/** Who sent the latest prompt, and whose rights the run has. */
	user: string;
	/** Oldest first. */
	prompts: string[];
	/** Set when long prompts were shortened. Asking by `approval_id` or `session_id` gives up to 4 million characters. */
	promptsCut?: true;
	read: string[];
	queued: NonNullable<Approval['queued']>;
	expiresAt?: number;
	/** False where `selfApproval` forbids the caller to answer. */
	mayAnswer: boolean;
}

/** Of `list_agent_approvals`. */
export interface ApprovalList {
	/** Oldest first. */
	approvals: WaitingApproval[];
	/** How many match, whatever `limit` and `cursor` are. */
	total: number;
	/** How many of those the caller may answer. */
	answerable: number;
	next?: string;
}

/** Of `get_agent_approval`. */
export interface ApprovalReply extends WaitingApproval {
	/** Once it no longer waits. */
	outcome?: ApprovalOutcome;
}

/** Beside `error`, in the 409 for an answer that came too late. */
export interface LateAnswer {
	code: 'already_resolved';
	/** Set when the answer that counted was this very one, by the same user. */
	repeated?: true;
	outcome: ApprovalOutcome;
}

export type Right = 'prompt' | 'approve' | 'audit' | 'administer';

/** Who stopped the agent, on which node, and when. */
export interface Stop {
	user: string;
	node: string;
	time: number;
}

/** Of `get_agent_access`. */
export interface AgentAccess {
	user: string;
	role: string;
	node: string;
	enabled: boolean;
	/** For those with any right. */
	stopped?: Stop;
	may: Record<Right, boolean>;
	selfApproval: boolean;
}

/** Of `get_agent_status`. */
export interface AgentStatus {
	node: string;
	enabled: boolean;
	stopped?: Stop;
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
