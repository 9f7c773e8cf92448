import type {
	LanguageModelV3Content as Content,
	LanguageModelV3Message as SdkMessage,
	SharedV3ProviderOptions as Options,
} from '@ai-sdk/provider';
import { argumentsOf, type Turn } from '../tokens.ts';
import type { Completion, ApiRequest } from './api.ts';
import { withCallIds } from './callIds.ts';

type ReplyParts = Extract<SdkMessage, { role: 'assistant' }>['content'];

/** A reply's parts in their order, as `echo` keeps them. Its text and its calls are stored with the message. */
type Layout = (({ type: 'reasoning'; text: string } | { type: 'text'; length: number } | { type: 'tool-call' }) & {
	providerOptions?: Options;
})[];

/** What Anthropic, Bedrock and OpenAI all take as a call's id or a tool's name. */
const IDENTIFIER = /^[\w-]{1,64}$/;
/** A server looks for what it has cached only some twenty blocks back from a mark. A call and its result are two. */
const MAX_CALLS_BETWEEN_MARKS = 7;

function partsOf({ content, toolCalls = [], echo }: Turn, reasoningKey: string): ReplyParts {
	const calls = toolCalls.map((call) => ({
		type: 'tool-call' as const,
		toolCallId: call.id,
		toolName: IDENTIFIER.test(call.name) ? call.name : 'unknown_tool',
		input: argumentsOf(call),
	}));
	const layout = [...((echo?.[reasoningKey] ?? []) as Layout)];
	// Compaction can add a placeholder to a reply that had no text, and can change the length of one that had.
	if (!layout.some(({ type }) => type === 'text')) {
		const firstCall = layout.findIndex(({ type }) => type === 'tool-call');
		layout.splice(firstCall === -1 ? layout.length : firstCall, 0, { type: 'text', length: 0 });
	}
	const lastText = layout.findLastIndex(({ type }) => type === 'text');
	let start = 0;
	const parts = layout.flatMap((part, index): ReplyParts => {
		if (part.type === 'reasoning') return [part];
		const { providerOptions } = part;
		if (part.type === 'tool-call') return calls.splice(0, 1).map((call) => ({ ...call, providerOptions }));
		const text = content.slice(start, index === lastText ? undefined : (start += part.length)).toWellFormed();
		return text.trim() === '' ? [] : [{ type: 'text', text, providerOptions }];
	});
	return [...parts, ...calls];
}

function messageOf(turn: Turn, reasoningKey: string): SdkMessage {
	const { role, toolCallId = '' } = turn;
	if (role === 'assistant') return { role, content: partsOf(turn, reasoningKey) };
	const text = turn.content.toWellFormed();
	if (role === 'user') return { role, content: [{ type: 'text', text }] };
	return { role, content: [{ type: 'tool-result', toolCallId, toolName: '', output: { type: 'text', value: text } }] };
}

/** @param cacheMark Asks the server to cache all up to a message: the system prompt with the tools, and the whole. */
export function toSdkPrompt(
	{ system, turns, quirks }: ApiRequest,
	reasoningKey: string,
	cacheMark?: Options
): SdkMessage[] {
	const messages: SdkMessage[] = [
		{ role: 'system', content: system },
		...withCallIds(turns, IDENTIFIER).map((turn) => messageOf(turn, reasoningKey)),
	];
	if (quirks.workarounds.includes('noCacheMarks')) return messages;
	const latestReply = turns.findLastIndex(({ role }) => role === 'assistant');
	const marked = [0, turns.length];
	if ((turns[latestReply]?.toolCalls?.length ?? 0) > MAX_CALLS_BETWEEN_MARKS) marked.push(latestReply);
	for (const index of marked) messages[index]!.providerOptions = cacheMark;
	return messages;
}

export function fromSdkContent(parts: readonly Content[], reasoningKey: string): Omit<Completion, 'finish'> {
	const completion: Omit<Completion, 'finish'> = { content: '', calls: [] };
	const layout: Layout = [];
	for (const part of parts) {
		const { providerMetadata: providerOptions } = part;
		if (part.type === 'reasoning') layout.push({ type: part.type, text: part.text, providerOptions });
		else if (part.type === 'text') {
			completion.content += part.text;
			layout.push({ type: part.type, length: part.text.length, providerOptions });
		} else if (part.type === 'tool-call' && !part.providerExecuted) {
			completion.calls.push({ id: part.toolCallId, name: part.toolName, arguments: part.input });
			layout.push({ type: part.type, providerOptions });
		}
	}
	const matters = layout.some(({ type, providerOptions }) => type === 'reasoning' || providerOptions?.openai?.phase);
	return matters ? { ...completion, echo: { [reasoningKey]: layout } } : completion;
}
