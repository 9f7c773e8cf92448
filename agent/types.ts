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
	/** On `http_fetch`, while the data guard is on. `hostOf` gives what `trust_host` would free for a call. */
	dataGuard?: { hostOf(args: unknown, ctx: ToolContext): string | undefined };
	handler(args: unknown, ctx: ToolContext): unknown;
	/** Why this call must wait for an operator, if it must. `autoApprove` does not skip this. */
	approvalReason?(args: unknown, ctx: ToolContext): Promise<string | undefined>;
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
	usage?: { promptTokens: number; completionTokens: number };
	/** Fields that the model's server wants back with this reply. */
	echo?: Record<string, unknown>;
}

export interface Approval {
	id: string;
	toolName: string;
	arguments: unknown;
	toolCallId: string;
	reason: string;
	createdAt: number;
	resolved?: boolean;
	approved?: boolean;
	resolvedAt?: number;
	resolvedBy?: string;
	/** The `host:port` that `trust_host` would free for the conversation. Set for `http_fetch`, while the data guard asks. */
	host?: string;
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
}
