import type { CallContext, Label } from '../utility/fetch/context.ts';
import type { Spent } from '../utility/gate/guard/step.ts';
import type { ModelErrorCode } from './model/modelError.ts';

export interface ToolDefinition {
	name: string;
	description: string;
	/** A JSON Schema for the arguments. */
	parameters: Record<string, unknown>;
}

export interface ResultLabel extends Label {
	/** The requests that the side conversations of a `browse` made. */
	side?: { calls: number; tokens?: number };
}

export interface ToolContext extends CallContext {
	onLabel?(label: ResultLabel): void;
	/** Told of each request that one of Harper's operations, as a tool, makes of Harper. */
	onOperation?(body: object): void;
	toolCallId?: string;
	/** For `declined`. */
	deniedBy?: string;
}

export interface AgentTool {
	def: ToolDefinition;
	/** In place of `def`, for whoever calls with `forModel`. */
	modelDef?: ToolDefinition;
	/** Offered only with `allowDestructive`, and run only after approval or with `autoApprove`. */
	destructive?: boolean;
	/** When false, the data guard takes its results to be harmless. */
	confidential?: boolean;
	handler(args: unknown, ctx: ToolContext): unknown;
	/** Why this call must wait for an operator, if it must. `autoApprove` does not skip this. */
	approvalReason?(args: unknown, ctx: ToolContext): Promise<string | undefined>;
	/** The same with all that an approver is shown, for the built-in tools. It takes no account of `ctx.approved`. */
	hold?(args: unknown, ctx: ToolContext): Promise<Hold | undefined>;
	/** Told of a call that waited for an operator and will not run. */
	declined?(args: unknown, ctx: ToolContext, why: string): Promise<void>;
	/** For `browse`: what a call that was cut off had found by then. */
	salvage?(args: unknown, ctx: ToolContext): Promise<(ResultLabel & { result: unknown }) | undefined>;
}

export type SessionStatus = 'idle' | 'running' | 'awaiting_approval' | 'completed' | 'aborted' | 'error';

/** Why a run gave no whole answer. With `max_turns`, its status is `completed`. */
export type RunErrorCode =
	| ModelErrorCode
	| 'max_turns'
	/** These three are a task's. */
	| 'fetch_failed'
	| 'invalid_answer'
	| 'no_answer'
	| 'max_session_tokens'
	| 'max_user_tokens_per_day'
	| 'max_cost_usd'
	/** `maxCostUsd` is set, and the model has no `pricing`. */
	| 'cost_unknown'
	| 'cancelled'
	| 'stopped'
	/** Its user may no longer prompt. */
	| 'not_authorized'
	/** The process ended while it ran. */
	| 'interrupted'
	| 'internal_error';

/** What a run waits for. Times are in epoch milliseconds. */
export type WaitingFor = { since: number } & (
	| { kind: 'slot' }
	/** `fallback` is the entry that is asked, once the chosen one has failed. */
	| { kind: 'model'; fallback?: string }
	| { kind: 'tool'; name: string }
	/** The model is asked again at `until`. `status` is the HTTP status with which it refused. */
	| { kind: 'rate_limit' | 'retry'; until: number; status?: number }
);

export interface ToolCall {
	id: string;
	name: string;
	/** The model's own text, where that was not a JSON object. */
	arguments: unknown;
	/** Reasoning that the model's server wants back with this call. */
	echo?: Record<string, unknown>;
}

/** The data guard's label is on prompts and tool messages. A tool message without one counts as confidential. */
export interface Message extends Partial<ResultLabel>, Spent {
	role: 'user' | 'assistant' | 'tool';
	/** On a task's messages, which have the role `user` and which no person typed. */
	kind?: 'instructions' | 'page' | 'publicInput' | 'input' | 'reminder';
	/** On the result of a call that an approver let go. */
	approved?: true;
	/** On the result of the call that was under way when its run was cut off. */
	mayHaveRun?: true;
	content: string;
	toolCalls?: ToolCall[];
	toolCallId?: string;
	createdAt: number;
	/**
	 * `cachedTokens` is the part of `promptTokens` that the server had cached. `costUsd` is there when the model has
	 * `pricing`, and `estimated` when such a model's server gave no counts.
	 */
	usage?: { promptTokens: number; completionTokens: number; cachedTokens?: number; costUsd?: number; estimated?: true };
	/** On a reply: the entry that answered, when that was a fallback. */
	model?: string;
	/** On a reply that was cut off, withheld or empty. */
	incomplete?: true;
	/** On a prompt: how the run before it ended, unless that went well. */
	previousEnding?: Pick<SessionRow, 'status' | 'errorCode'> & { lastError: string; endedAt: number };
	/** On a prompt whose words are ours, for `agent_prompt { retry: true }`. */
	retry?: true;
	idempotencyKey?: string;
	/** On a reply: what its request showed of how the conversation must be compacted from then on. */
	fitting?: { tokensPerByte?: number; withoutReasoning?: true; withoutUnanswered?: true };
	/** Reasoning that the model's server wants back with this reply. */
	echo?: Record<string, unknown>;
}

/** A request as it will be sent, without the operator's credentials. */
export interface ShownRequest {
	method: string;
	url: string;
	headers: Record<string, string>;
	body?: string;
}

/** Why a call must wait. All of it is either a fact of ours, or exactly what would be sent. */
export interface Hold {
	reason: string;
	/** The setting behind each objection, such as `dataGuard`, `rules` or `approve`. An approval lifts these alone. */
	objections?: string[];
	/** For `http_fetch`. */
	request?: ShownRequest;
	/** For `browse`: what its side conversations will know. */
	browse?: { task: string; urls: string[] };
	/** The `host:port` that `trust_host` would free for the conversation. Set for `http_fetch`, while the data guard asks. */
	host?: string;
}

export interface HeldCall extends Hold {
	toolName: string;
	arguments: unknown;
	toolCallId: string;
}

export interface Approval extends HeldCall {
	id: string;
	createdAt: number;
	/** That of the message which will answer its call. An approval from 0.2.0 or before gets it with its answer. */
	position?: number;
	/** Each confidential thing that the conversation had read, by name. */
	read?: string[];
	/** The later requests of the same reply that would wait too. */
	queued?: (HeldCall & { position: number })[];
	/** True when the answer is for `queued` too. */
	all?: boolean;
	note?: string;
	/** True when the model gets the note: a denial's, by a super user or by the user whose rights the run has. */
	noteToModel?: boolean;
	/** True when its conversation ended while it waited. */
	cancelled?: boolean;
	/** True when it was denied because nobody answered within `approvalHours`. */
	expired?: boolean;
	resolved?: boolean;
	approved?: boolean;
	resolvedAt?: number;
	resolvedBy?: string;
	/** True when the approver trusted `host` for the rest of the conversation. */
	trustHost?: boolean;
}

export interface SessionRow {
	session_id: string;
	user: string;
	status: SessionStatus;
	messages: Message[];
	pendingApprovals: Approval[];
	model: string;
	createdAt: number;
	updatedAt: number;
	lastError?: string;
	/** Beside `lastError`, except in rows of 0.3.0 and before. */
	errorCode?: RunErrorCode;
	/** For a task, the job that it works for. */
	job?: string;
	/** For a side conversation, the one whose `browse` call started it. */
	parent?: string;
}
