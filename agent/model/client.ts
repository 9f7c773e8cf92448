import { APIConnectionError, OpenAI } from 'openai';
import type { ChatCompletionCreateParamsNonStreaming, ChatCompletionMessageParam } from 'openai/resources';
import { Deadline, Interruption } from '../../utility/deadline.ts';
import type { Dial } from '../../utility/net/dial.ts';
import { guardedFetchDialling } from '../../utility/fetch/guardedFetch.ts';
import { Scrubber } from '../../utility/secrets/scrubber.ts';
import { oneLine, shorten } from '../../utility/text.ts';
import { isRecord, messageOf } from '../../utility/values.ts';
import type { ModelSettings } from './settings.ts';
import { parseReply, type Reply } from './reply.ts';
import type { Message, ToolDefinition } from '../types.ts';

export interface ModelRequest {
	system: string;
	messages: readonly Message[];
	tools: readonly ToolDefinition[];
	maxTokens: number;
	signal: AbortSignal;
}

export interface Model {
	/** @throws {Error} With a message that names the server and the cause, and never holds the key. */
	reply(request: ModelRequest): Promise<Reply>;
}

const MAX_REPLY_BYTES = 16 * 1024 * 1024;
/** Their reasoning models refuse `max_tokens`, which is all that some other servers know. */
const WANTS_MAX_COMPLETION_TOKENS = /(?:^|\.)(?:openai|azure)\.com$/;

function toWire({ role, content, toolCalls, toolCallId = '' }: Message): ChatCompletionMessageParam {
	if (role === 'tool') return { role, content, tool_call_id: toolCallId };
	if (role === 'user' || !toolCalls) return { role, content };
	const tool_calls = toolCalls.map(({ id, name, arguments: args }) => ({
		id,
		type: 'function' as const,
		// Servers parse earlier calls again, and refuse the whole conversation over one that is not JSON.
		function: { name, arguments: JSON.stringify(isRecord(args) ? args : {}) },
	}));
	return { role, content: content || null, tool_calls };
}

function bodyOf(settings: ModelSettings, request: ModelRequest): ChatCompletionCreateParamsNonStreaming {
	const { system, messages, tools, maxTokens } = request;
	const limit = WANTS_MAX_COMPLETION_TOKENS.test(settings.baseUrl.hostname) ? 'max_completion_tokens' : 'max_tokens';
	return {
		model: settings.model,
		messages: [{ role: 'system', content: system }, ...messages.map(toWire)],
		...(tools.length > 0 && { tools: tools.map((def) => ({ type: 'function', function: def })) }),
		[limit]: maxTokens,
	};
}

function causeOf(error: unknown): string {
	if (error instanceof Interruption) return `it ${error.message} (requestTimeoutMs)`;
	if (error instanceof SyntaxError) return 'its reply is not JSON';
	return messageOf(error instanceof APIConnectionError && error.cause ? error.cause : error);
}

/** A client for one OpenAI-compatible server. It reaches that host and port only, under the checks of every mode. */
export function createModel(settings: ModelSettings, dial?: Dial): Model {
	const { baseUrl, apiKey, requestTimeoutMs } = settings;
	const allow = [`${baseUrl.hostname}:${baseUrl.port || (baseUrl.protocol === 'https:' ? 443 : 80)}`];
	const scrubber = new Scrubber(apiKey ? [apiKey] : []);
	const client = new OpenAI({
		fetch: guardedFetchDialling(
			{ toolName: 'the model call', allow, publicOnly: false, maxBytes: MAX_REPLY_BYTES },
			dial
		),
		baseURL: baseUrl.href,
		// The client insists on a key, and a local server needs none.
		apiKey: apiKey || 'none',
		defaultHeaders: apiKey ? {} : { authorization: null },
		// Left out, these are read from variables that were meant for OpenAI, whichever server this is.
		adminAPIKey: null,
		organization: null,
		project: null,
		timeout: requestTimeoutMs,
		logLevel: 'off',
	});

	return {
		async reply(request) {
			const deadline = new Deadline(requestTimeoutMs, request.signal);
			try {
				const body = bodyOf(settings, request);
				return parseReply(await deadline.race((signal) => client.chat.completions.create(body, { signal })));
			} catch (error) {
				const cause = oneLine(shorten(scrubber.scrub(causeOf(error)), 500));
				throw new Error(`the model ${settings.model} at ${baseUrl.origin} failed: ${cause}`);
			} finally {
				deadline.close();
			}
		},
	};
}
