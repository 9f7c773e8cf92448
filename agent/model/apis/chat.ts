// https://platform.openai.com/docs/api-reference/chat/create
// Written here, because the servers that imitate this format stray further from it than a library's schema allows.
import { isRecord, valueAt } from '../../../utility/values.ts';
import type { ModelMessage, ToolDefinition } from '../message.ts';
import { errorWithin, ClientError, NoReply, ServerError } from '../errors.ts';
import { LIMIT_NAMES, REASONING_FIELDS, type Quirks } from '../quirks.ts';
import { argumentsOf, type Turn } from '../tokens.ts';
import type { Api, Completion } from './api.ts';
import { SHORT_ID, withCallIds } from './callIds.ts';
import { assembleChat } from './chatStream.ts';

/** https://ai.google.dev/gemini-api/docs/thought-signatures gives this for a call that another model made. */
const NO_SIGNATURE = { extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } } };
/** Some servers take an empty text for a missing one. */
const NO_REASONING = { reasoning_content: ' ' };

function reasoningIn(part: unknown, refused: readonly string[] = []): Record<string, unknown> {
	const fields: Record<string, unknown> = {};
	if (!isRecord(part)) return fields;
	for (const name of REASONING_FIELDS)
		if ((part[name] ?? null) !== null && !refused.includes(name)) fields[name] = part[name];
	// Beside one of these, it says the same again.
	if ('reasoning_content' in fields || 'reasoning_details' in fields) delete fields.reasoning;
	return fields;
}

/** Field by field, so that nothing else that is stored with a message leaves. */
function turnToWire(turn: Turn, { refusedFields, workarounds }: Quirks): object {
	const { role, content, toolCalls, toolCallId = '', echo } = turn;
	if (role === 'tool') return { role, content, tool_call_id: toolCallId };
	if (role === 'user') return { role, content };
	const reasoning = {
		...(workarounds.includes('blankReasoning') && NO_REASONING),
		...reasoningIn(echo, refusedFields),
	};
	if (!toolCalls) return { role, content, ...reasoning };
	const tool_calls = toolCalls.map((call, position) => ({
		id: call.id,
		type: 'function',
		function: { name: call.name, arguments: JSON.stringify(argumentsOf(call)) },
		...(position === 0 && workarounds.includes('blankSignature') && NO_SIGNATURE),
		...reasoningIn(call.echo, refusedFields),
	}));
	return { role, content: content || null, tool_calls, ...reasoning };
}

export function toolsField(tools: readonly ToolDefinition[]): { tools?: object[] } {
	return tools.length > 0 ? { tools: tools.map((definition) => ({ type: 'function', function: definition })) } : {};
}

function reasoningOf(part: unknown): Pick<ModelMessage, 'echo'> {
	const echo = reasoningIn(part);
	return Object.keys(echo).length > 0 ? { echo } : {};
}

/** A part of another kind, such as the model's thinking, is not its answer. */
function textOfPart(part: unknown): string {
	if (typeof part === 'string') return part;
	if (!isRecord(part) || /think|reason/.test(String(part.type))) return '';
	return [part.text, part.refusal].find((text) => typeof text === 'string') ?? '';
}

function textOf({ content, refusal }: Record<string, unknown>): string {
	const given = content ?? refusal ?? '';
	if (Array.isArray(given)) return given.map(textOfPart).join('');
	if (typeof given !== 'string') throw new ClientError('the content of its reply is not text');
	return given;
}

export function readMessage(message: Record<string, unknown>, finish: unknown): Completion {
	const given = message.tool_calls ?? [];
	if (!Array.isArray(given)) throw new ClientError('its tool_calls is not a list');
	const calls = given.map((call: unknown) => ({
		id: valueAt(call, ['id']),
		name: valueAt(call, ['function', 'name']),
		arguments: valueAt(call, ['function', 'arguments']),
		...reasoningOf(call),
	}));
	return { content: textOf(message), calls, finish, ...reasoningOf(message) };
}

function read(answer: unknown): Completion {
	const choice = valueAt(answer, ['choices', 0]);
	const message = valueAt(choice, ['message']);
	// OpenRouter gives the provider's own reason beside its own, which for this one is `error` or `stop`.
	const native = valueAt(choice, ['native_finish_reason']);
	const finish = native === 'MALFORMED_FUNCTION_CALL' ? native : valueAt(choice, ['finish_reason']);
	const error = errorWithin(choice) ?? errorWithin(answer);
	if (finish === 'error') {
		const content = isRecord(message) ? textOf(message) : '';
		const unexplained = new ServerError(undefined, 'its reply ended with finish_reason "error"');
		return { content, calls: [], finish, error: error ?? unexplained };
	}
	if (isRecord(message)) return readMessage(message, finish);
	// Gemini sends no message with a reply that it withholds.
	if (finish && !error) return readMessage({}, finish);
	throw error ?? new NoReply('a chat completion', answer);
}

export const chat: Api = {
	path: () => '/chat/completions',
	ownFields: ['model', 'messages', 'tools', 'stream'],
	limitPaths: LIMIT_NAMES.map((name) => [name]),
	async complete({ model, system, turns, tools, replyTokens, parameters, stream, quirks }, post) {
		const named = quirks.workarounds.includes('shortCallIds') ? withCallIds(turns, SHORT_ID) : turns;
		const { max_tokens: _, max_completion_tokens: __, ...others } = parameters;
		const messages = [{ role: 'system', content: system }, ...named.map((turn) => turnToWire(turn, quirks))];
		const counted = !quirks.workarounds.includes('noStreamOptions') && { stream_options: { include_usage: true } };
		const fields = { ...(stream && { stream, ...counted }), ...others, model, ...toolsField(tools) };
		return read(await post({ ...fields, messages, [quirks.limitName]: replyTokens }));
	},
	assemble: (events) => assembleChat(events, textOf),
	counts(answer) {
		const at = (...path: string[]): unknown => valueAt(answer, ['usage', ...path]);
		return {
			prompt: [at('prompt_tokens')],
			completion: at('completion_tokens'),
			cached: at('prompt_tokens_details', 'cached_tokens') ?? at('prompt_cache_hit_tokens'),
			total: at('total_tokens'),
		};
	},
};
