import type { CallRecord } from '../../utility/gate/callRecord.ts';
import type { Approval, Message, SessionRow, WaitingFor } from '../types.ts';

export type { RunErrorCode, WaitingFor } from '../types.ts';
export type { UsageGroup, UsageReport, UsageTotals } from '../usage/types.ts';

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
}

/** A row of `list_agent_sessions { summary: true }`. */
export type SessionSummary = Omit<SessionReply, 'messages'>;

/** A row of `list_agent_approvals`. It holds no tool result. */
export interface WaitingApproval extends Approval {
	/** The same as `id`. */
	approval_id: string;
	session_id: string;
	/** Who sent the latest prompt, and whose rights the run has. */
	user: string;
	/** Oldest first. */
	prompts: string[];
	/** Set when long prompts were shortened. Asking by `approval_id` or `session_id` gives them whole. */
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
	/** How many match, whatever `limit` is. */
	total: number;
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
