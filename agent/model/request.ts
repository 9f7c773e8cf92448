import { jsonBytes } from '../../utility/reading/paging.ts';
import { isRecord } from '../../utility/values.ts';
import type { ToolDefinition } from '../types.ts';
import type { FullContext, Habits, Refused } from './habits.ts';
import { LIMIT_NAMES, type ModelSettings } from './settings.ts';
import { bytesOf, type Turn } from './tokens.ts';
import { withTypes } from './toolSchema.ts';
import { fitted, type Budget } from './view.ts';

export interface ModelRequest {
	system: string;
	messages: readonly Turn[];
	tools: readonly ToolDefinition[];
	maxTokens: number;
	/** `agent.contextTokens`. */
	contextTokens?: number;
	/** Its id, under which the density of its text is remembered. */
	conversation?: string;
	signal: AbortSignal;
}

/** All that a request is shaped by, beside the settings. */
export interface Knowledge extends Habits {
	tokensPerByte: number;
}

export interface Attempt extends Refused {
	body: object;
	/** The size of what the model is to read. */
	bytes: number;
	/** By our estimate it is too large, although nothing more can be left out. */
	overflows: boolean;
}

/** For each budget: the part of the context that is kept for the reply, and the allowance for a low estimate. */
const ROOMY = { replyShare: 1 / 4, margin: 1.2 };
const TIGHT = { replyShare: 1 / 8, margin: 1.05 };

/** The size of what every request holds. */
export function fixedBytes({ system, tools }: ModelRequest): number {
	return Buffer.byteLength(system) + jsonBytes(toolsToWire(tools, false));
}

function limitsOf(request: ModelRequest, known: Knowledge): { context: number; reply: number } {
	return {
		context: Math.min(request.contextTokens ?? Infinity, known.contextTokens),
		reply: Math.min(request.maxTokens, known.maxReplyTokens),
	};
}

export function budgetOf(request: ModelRequest, known: Knowledge): Budget {
	const { context, reply } = limitsOf(request, known);
	const fixed = fixedBytes(request);
	const bytesWith = ({ replyShare, margin }: typeof ROOMY): number =>
		Math.floor((context - Math.min(reply, context * replyShare)) / (known.tokensPerByte * margin)) - fixed;
	return { roomy: bytesWith(ROOMY), tight: bytesWith(TIGHT) };
}

function toolsToWire(tools: readonly ToolDefinition[], singleTypes: boolean): object[] {
	return tools.map((definition) => ({ type: 'function', function: withTypes(definition, singleTypes) }));
}

function without(fields: Record<string, unknown> = {}, names: readonly string[]): Record<string, unknown> {
	return Object.fromEntries(Object.entries(fields).filter(([name]) => !names.includes(name)));
}

/** Field by field, so that nothing else that is stored with a message leaves. */
function turnToWire({ role, content, toolCalls, toolCallId = '', echo }: Turn, refused: readonly string[]): object {
	if (role === 'tool') return { role, content, tool_call_id: toolCallId };
	const message = { ...without(echo, refused), role, content };
	if (!toolCalls) return message;
	const tool_calls = toolCalls.map((call) => ({
		...without(call.echo, refused),
		id: call.id,
		type: 'function',
		// Servers parse earlier calls again, and refuse the whole conversation over one that is not JSON.
		function: { name: call.name, arguments: JSON.stringify(isRecord(call.arguments) ? call.arguments : {}) },
	}));
	return { ...message, content: content || null, tool_calls };
}

export function attemptOf(settings: ModelSettings, request: ModelRequest, known: Knowledge): Attempt {
	const { context, reply } = limitsOf(request, known);
	const budget = budgetOf(request, known);
	const turns = fitted(request.messages, budget);
	const turnBytes = bytesOf(turns);
	const bytes = fixedBytes(request) + turnBytes;
	// Some servers refuse a request whose reply limit would not fit beside it.
	const left = Math.max(context - bytes * known.tokensPerByte * ROOMY.margin, context * TIGHT.replyShare);
	const replyTokens = Math.min(reply, Math.ceil(left));
	const echoed = turns
		.flatMap((turn) => [turn, ...(turn.toolCalls ?? [])])
		.flatMap(({ echo }) => Object.keys(without(echo, known.refusedFields)));
	const body = {
		...without(settings.parameters, LIMIT_NAMES),
		model: settings.model,
		messages: [
			{ role: 'system', content: request.system },
			...turns.map((turn) => turnToWire(turn, known.refusedFields)),
		],
		...(request.tools.length > 0 && { tools: toolsToWire(request.tools, known.singleTypes) }),
		[known.limitName]: replyTokens,
	};
	return { body, bytes, replyTokens, echoed: [...new Set(echoed)], overflows: turnBytes > budget.tight };
}

/** What makes the next attempt smaller than one that the server found too large. */
export function afterFullContext(full: FullContext, { bytes, replyTokens }: Attempt, known: Knowledge): Knowledge {
	const { contextTokens, promptTokens } = full;
	if (contextTokens === undefined) {
		const refusedTokens = Math.min(bytes * known.tokensPerByte + replyTokens, known.contextTokens);
		return { ...known, contextTokens: Math.floor((refusedTokens * 2) / 3) };
	}
	// When the size was no news, it is the estimate that was too low.
	const assumed = known.tokensPerByte * (contextTokens < known.contextTokens ? 1 : ROOMY.margin);
	const shown = (promptTokens ?? contextTokens - replyTokens) / bytes;
	return {
		...known,
		contextTokens: Math.min(contextTokens, known.contextTokens),
		tokensPerByte: Math.max(assumed, shown),
	};
}
