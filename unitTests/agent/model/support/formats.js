// Each API as its makers document it. `check` throws what the server would refuse with, and `answer` writes a turn:
// `{ text, calls, thinks, finish }`. Every answer counts 100 tokens read, 60 of them cached, and 7 written.
import { createHash, createHmac } from 'node:crypto';
import { orderFault } from '../../support/scriptedModel.js';

export const KEY = 'the-right-key';
export const AWS = {
	AWS_ACCESS_KEY_ID: 'AKIDEXAMPLE',
	AWS_SECRET_ACCESS_KEY: 'a-secret-of-aws',
	AWS_SESSION_TOKEN: 'a-session-token',
};

const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

function demand(holds, message, status = 400) {
	if (!holds) throw Object.assign(new Error(message), { status });
}

function only(fields, names) {
	for (const key of Object.keys(fields))
		demand(names.split(' ').includes(key), `${key}: Extra inputs are not permitted`);
}

/** Of all that came before a reply, cache marks aside. */
function signatureAfter(messages) {
	const unmarked = (key, value) =>
		key === 'cache_control' ? undefined : Array.isArray(value) ? value.filter((block) => !block.cachePoint) : value;
	return sha256(JSON.stringify(messages, unmarked));
}

/** What Anthropic and Bedrock share. `read` gives a block's `text`, `signature`, `call`, `result` or `mark`. */
function checkBlocks({ messages }, read, thinks) {
	const ids = new Set();
	let open = [];
	for (const [index, { role, content }] of messages.entries()) {
		demand(role === ['user', 'assistant'][index % 2], 'roles must alternate, starting with user');
		const blocks = content.map(read);
		demand(blocks.length > 0, 'content must not be empty');
		const results = blocks.flatMap(({ result }) => result ?? []);
		demand(String(results) === String(open), 'each tool_use needs its tool_result in the next message');
		open = blocks.flatMap(({ call }) => call?.id ?? []);
		for (const { text, signature, call } of blocks) {
			demand(text === undefined || text.trim(), 'text content blocks must contain non-whitespace text');
			const bound = signature === undefined || signature === signatureAfter(messages.slice(0, index));
			demand(bound, 'Invalid `signature` in `thinking` block. The block is bound to a different conversation.');
			if (!call) continue;
			demand(/^[\w-]{1,64}$/.test(call.id) && /^[\w-]{1,64}$/.test(call.name), 'String should match pattern');
			demand(!ids.has(call.id) && ids.add(call.id), 'ids must be unique');
			demand(isObject(call.input), 'input: Input should be a valid dictionary');
		}
		const unthought = thinks && open.length > 0 && index === messages.length - 2 && !blocks[0].signature;
		demand(!unthought, 'Expected `thinking` or `redacted_thinking`, but found `tool_use`.');
	}
	demand(messages.length % 2 === 1, 'the conversation must end with a user message');
}

function checkSigV4({ url, headers }, text) {
	const [, id, scope, names, signature] =
		/^AWS4-HMAC-SHA256 Credential=(\w+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/.exec(headers.authorization) ??
		[];
	demand(
		id === AWS.AWS_ACCESS_KEY_ID && scope.endsWith('/us-east-1/bedrock/aws4_request'),
		'Missing Authentication',
		403
	);
	demand(headers['x-amz-security-token'] === AWS.AWS_SESSION_TOKEN, 'The security token is invalid', 403);
	const path = url.split('/').map(encodeURIComponent).join('/');
	const signed = names.split(';').map((name) => `${name}:${headers[name]}\n`);
	const canonical = ['POST', path, '', signed.join(''), names, sha256(text)].join('\n');
	const hmac = (key, data) => createHmac('sha256', key).update(data).digest();
	const key = scope.split('/').reduce(hmac, `AWS4${AWS.AWS_SECRET_ACCESS_KEY}`);
	const expected = hmac(key, ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(canonical)].join('\n'));
	demand(signature === expected.toString('hex'), `The signature does not match. It should sign '${canonical}'`, 403);
}

const bearer = ({ headers }) => demand(headers.authorization === `Bearer ${KEY}`, 'Incorrect API key', 401);

const chat = {
	entry: (url) => ({ baseUrl: `${url}/v1`, apiKey: KEY }),
	path: '/v1/chat/completions',
	error: (message) => ({ error: { message } }),
	check(body, request) {
		bearer(request);
		only(body, 'model messages tools max_tokens temperature stream stream_options');
		for (const message of body.messages) only(message, 'role content tool_calls tool_call_id reasoning_content');
		demand(!orderFault(body.messages), orderFault(body.messages));
	},
	answer: ({ text, calls, thinks, finish = 'stop' }) => ({
		choices: [
			{
				finish_reason: finish,
				message: {
					content: text,
					reasoning_content: thinks,
					tool_calls: calls.map(({ id, name, args }) => ({ id, function: { name, arguments: JSON.stringify(args) } })),
				},
			},
		],
		usage: { prompt_tokens: 100, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 60 } },
	}),
};

const responses = {
	entry: (url) => ({ api: 'responses', baseUrl: `${url}/v1`, apiKey: KEY }),
	path: '/v1/responses',
	error: chat.error,
	check(body, request) {
		bearer(request);
		only(body, 'model input tools store include max_output_tokens temperature stream');
		demand(body.store === false, 'this organization stores nothing');
		for (const tool of body.tools ?? []) demand(tool.strict === false && tool.name, 'a strict schema must require all');
		const idsOf = (kind) => String(body.input.filter(({ type }) => type === kind).map(({ call_id }) => call_id));
		demand(idsOf('function_call') === idsOf('function_call_output'), 'No output found for a call');
		for (const [index, item] of body.input.entries()) {
			demand(/^(?:message|reasoning|function_call|function_call_output)$/.test(item.type), 'Item not found', 404);
			demand((item.call_id?.length ?? 0) <= 64, 'call_id: string above 64');
			if (item.type !== 'reasoning') continue;
			demand(item.encrypted_content === `sealed ${item.id}`, 'The encrypted content could not be verified.');
			demand(body.input[index + 1]?.role !== 'user', 'reasoning was provided without its required following item');
		}
	},
	answer: ({ text, calls, thinks, finish }, { input, include = [] }) => ({
		object: 'response',
		status: finish ? 'incomplete' : 'completed',
		error: null,
		incomplete_details: finish ? { reason: finish } : null,
		output: [
			thinks && {
				type: 'reasoning',
				id: `rs_${input.length}`,
				summary: [{ type: 'summary_text', text: thinks }],
				encrypted_content: include.includes('reasoning.encrypted_content') ? `sealed rs_${input.length}` : null,
			},
			text && {
				type: 'message',
				id: 'msg_1',
				role: 'assistant',
				content: [{ type: 'output_text', text, annotations: [] }],
			},
			...calls.map(({ id, name, args }) => ({
				type: 'function_call',
				id: `fc_${id}`,
				call_id: id,
				name,
				arguments: JSON.stringify(args),
			})),
		].filter(Boolean),
		usage: { input_tokens: 100, input_tokens_details: { cached_tokens: 60 }, output_tokens: 7 },
	}),
};

const anthropic = {
	entry: (url) => ({ backend: 'anthropic', baseUrl: url, apiKey: KEY }),
	path: '/v1/messages',
	error: (message) => ({ type: 'error', error: { type: 'invalid_request_error', message } }),
	check(body, { headers }, text) {
		demand(headers['x-api-key'] === KEY, 'invalid x-api-key', 401);
		demand(headers['anthropic-version'] === '2023-06-01' && body.max_tokens > 0, 'Field required');
		only(body, 'model system messages tools max_tokens thinking temperature stream');
		for (const tool of body.tools ?? []) only(tool, 'name description input_schema');
		demand(text.split('"cache_control"').length <= 5, 'A maximum of 4 blocks may be marked');
		const read = (block) => ({
			...block,
			call: block.type === 'tool_use' ? block : undefined,
			result: block.tool_use_id,
		});
		checkBlocks(body, read, body.thinking);
	},
	answer: ({ text, calls, thinks, finish = calls.length > 0 ? 'tool_use' : 'end_turn' }, { messages }) => ({
		type: 'message',
		role: 'assistant',
		content: [
			thinks && { type: 'thinking', thinking: thinks, signature: signatureAfter(messages) },
			text && { type: 'text', text },
			thinks && { type: 'redacted_thinking', data: 'c2VhbGVk' },
			...calls.map(({ id, name, args }) => ({ type: 'tool_use', id, name, input: args })),
		].filter(Boolean),
		stop_reason: finish,
		usage: { input_tokens: 10, cache_read_input_tokens: 60, cache_creation_input_tokens: 30, output_tokens: 7 },
	}),
};

const ARN = 'arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-v1:0';
const bedrock = {
	entry: (url) => ({ backend: 'bedrock', region: 'us-east-1', model: ARN, baseUrl: url }),
	path: `/model/${encodeURIComponent(ARN)}/converse`,
	error: (message) => ({ message }),
	check(body, request, text) {
		if (request.headers.authorization !== `Bearer ${KEY}`) checkSigV4(request, text);
		only(body, 'system messages toolConfig inferenceConfig additionalModelRequestFields');
		demand(body.toolConfig || !text.includes('"toolUse"'), 'The toolConfig field must be defined');
		for (const { toolSpec } of body.toolConfig?.tools ?? [])
			demand(toolSpec.inputSchema.json.type === 'object', 'json');
		const read = ({ text: words, toolUse, toolResult, reasoningContent }) => ({
			text: words,
			signature: reasoningContent?.reasoningText?.signature,
			call: toolUse && { ...toolUse, id: toolUse.toolUseId },
			result: toolResult?.toolUseId,
		});
		checkBlocks(body, read, body.additionalModelRequestFields?.thinking);
	},
	answer: ({ text, calls, thinks, finish = calls.length > 0 ? 'tool_use' : 'end_turn' }, { messages }) => ({
		output: {
			message: {
				role: 'assistant',
				content: [
					thinks && { reasoningContent: { reasoningText: { text: thinks, signature: signatureAfter(messages) } } },
					text && { text },
					...calls.map(({ id, name, args }) => ({ toolUse: { toolUseId: id, name, input: args } })),
				].filter(Boolean),
			},
		},
		stopReason: finish,
		usage: { inputTokens: 10, cacheReadInputTokens: 60, cacheWriteInputTokens: 30, outputTokens: 7, totalTokens: 107 },
	}),
};

const ollama = {
	entry: (url) => ({ backend: 'ollama', host: new URL(url).host, apiKey: KEY }),
	path: '/api/chat',
	error: (error) => ({ error }),
	check(body, request) {
		bearer(request);
		only(body, 'model messages tools stream options truncate shift think');
		for (const message of body.messages) {
			only(message, 'role content thinking tool_calls tool_name tool_call_id');
			demand(typeof message.content === 'string' && (message.role !== 'tool' || message.tool_name), 'cannot unmarshal');
			for (const call of message.tool_calls ?? []) demand(isObject(call.function.arguments), 'cannot unmarshal string');
		}
	},
	answer: ({ text, calls, thinks, finish = 'stop' }) => ({
		message: {
			role: 'assistant',
			content: text,
			thinking: thinks,
			tool_calls: calls.map(({ name, args }) => ({ function: { name, arguments: args } })),
		},
		done: true,
		done_reason: finish,
		prompt_eval_count: 100,
		eval_count: 7,
	}),
};

export const FORMATS = { chat, responses, anthropic, bedrock, ollama };
