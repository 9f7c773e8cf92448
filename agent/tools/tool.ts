import type { CallContext, Label } from '../../utility/fetch/context.ts';
import type { ToolDefinition } from '../model/message.ts';
import type { Hold } from './approval.ts';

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
