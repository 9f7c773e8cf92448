import type { CallContext, Label } from '../utility/fetch/context.ts';

export interface ToolDefinition {
	name: string;
	description: string;
	/** A JSON Schema for the arguments. */
	parameters: Record<string, unknown>;
}

export interface ToolContext extends CallContext {
	toolCallId?: string;
	/** Who sent the prompt. */
	user?: string;
}

export interface AgentTool {
	def: ToolDefinition;
	/** In place of `def`, for whoever calls with `forModel`. */
	modelDef?: ToolDefinition;
	/** Offered only with `allowDestructive`, and run only after approval or with `autoApprove`. */
	destructive?: boolean;
	/** When false, the data guard takes its results to be harmless. */
	confidential?: boolean;
	/** For a search: whether it reaches into another table, through a relationship or a computed attribute. */
	joins?(args: unknown): boolean;
	handler(args: unknown, ctx: ToolContext): unknown;
	/** Why this call must wait for an operator, if it must. `autoApprove` does not skip this. */
	approvalReason?(args: unknown, ctx: ToolContext): Promise<string | undefined>;
	/** The same with all that an approver is shown, for the built-in tools. It takes no account of `ctx.approved`. */
	hold?(args: unknown, ctx: ToolContext): Promise<Hold | undefined>;
	/** Told of a call that waited for an operator and will not run. */
	declined?(args: unknown, ctx: ToolContext, why: string): Promise<void>;
}

export type SessionStatus = 'idle' | 'running' | 'awaiting_approval' | 'completed' | 'aborted' | 'error';

export interface ToolCall {
	id: string;
	name: string;
	/** The model's own text, where that was not a JSON object. */
	arguments: unknown;
	/** Fields that the model's server wants back with this call. */
	echo?: Record<string, unknown>;
}

/** The data guard's label is on prompts and tool messages. A tool message without one counts as confidential. */
export interface Message extends Partial<Label> {
	role: 'user' | 'assistant' | 'tool';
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
	/** On a reply: what its request showed of how the conversation must be fitted from then on. */
	fitting?: { tokensPerByte?: number; withoutReasoning?: true };
	/** The free uses that a `browse` spent, or that a call which was cut off may have. */
	typedUrls?: string[];
	storedUrls?: string[];
	/** What the side conversations of a `browse` took from this one's budgets. */
	side?: { calls: number; tokens: number };
	/** Fields that the model's server wants back with this reply. */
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
	/** For a side conversation, the one whose `browse` call started it. */
	parent?: string;
}
