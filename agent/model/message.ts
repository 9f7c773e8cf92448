import type { ReplyUsage } from '../usage/types.ts';

export interface ToolDefinition {
	name: string;
	description: string;
	/** A JSON Schema for the arguments. */
	parameters: Record<string, unknown>;
}

export interface ToolCall {
	id: string;
	name: string;
	/** The model's own text, where that was not a JSON object. */
	arguments: unknown;
	/** Reasoning that the model's server wants back with this call. */
	echo?: Record<string, unknown>;
}

/** What of a stored message concerns the model. */
export interface ModelMessage {
	role: 'user' | 'assistant' | 'tool';
	/** On a task's messages, which have the role `user` and which no person typed. */
	kind?: 'instructions' | 'page' | 'publicInput' | 'input' | 'reminder';
	content: string;
	toolCalls?: ToolCall[];
	toolCallId?: string;
	usage?: ReplyUsage;
	/** On a reply: the entry that answered, when that was a fallback. */
	model?: string;
	/** On a reply that was cut off, withheld or empty. */
	incomplete?: true;
	/** On a reply: what its request showed of how the conversation must be compacted from then on. */
	fitting?: { tokensPerByte?: number; withoutReasoning?: true; withoutUnanswered?: true };
	/** Reasoning that the model's server wants back with this reply. */
	echo?: Record<string, unknown>;
}
