import { oneLine } from '../../utility/text.ts';
import { isRecord, messageOf } from '../../utility/values.ts';
import type { AgentConfig } from '../config/agentConfig.ts';
import type { Inputs } from '../config/otherBlocks.ts';
import type { ToolDefinition } from './message.ts';
import type { ApiName } from './apis/index.ts';
import { settingsOf } from './entries.ts';
import { ModelError } from './modelError.ts';
import { clientOf } from './models.ts';
import type { Quirks } from './quirks.ts';
import type { Reply } from './reply.ts';
import type { ModelSettings } from './settings.ts';

/** Each text is one line, and holds no secret. */
export interface ModelCheck {
	ok: boolean;
	/** The entry's name. */
	name: string;
	message: string;
	/** What to change, when it is not ok. */
	advice?: string;
	notes: string[];
}

const PROBE: ToolDefinition = {
	name: 'say',
	description: 'Says one word.',
	parameters: { type: 'object', properties: { word: { type: 'string' } }, required: ['word'] },
};
const NEEDS_TOOLS =
	'Choose a model that can call tools, and turn tool calls on in its server: --jinja for llama.cpp, ' +
	'--enable-auto-tool-choice and --tool-call-parser for vLLM';

const ADDRESSES: Record<ApiName, string> = {
	chat: 'baseUrl, which mostly ends in /v1',
	responses: 'baseUrl, which mostly ends in /v1, and api',
	anthropic: 'baseUrl',
	bedrock: 'region or baseUrl',
	ollama: 'host',
};

const CONTEXT_NOTES: Partial<Record<ApiName, string>> = {
	chat: 'If this server cuts long prompts in silence, as Ollama does, set agent.contextTokens',
	ollama: "Ollama's own context can be as small as 4096 tokens; set agent.contextTokens to ask for more",
};

function adviceOnFailure(error: unknown, settings: ModelSettings | undefined): string {
	if (!settings || !(error instanceof ModelError)) return 'Correct that setting';
	const { entry, api = 'chat', aws } = settings;
	const { status, message, code } = error;
	if (aws && !aws.keys && code === 'model_misconfigured' && status === undefined)
		return `Check AWS's role or profile, and ${entry}.region`;
	if (status === undefined) {
		return `Check that the server runs, and ${entry}.${ADDRESSES[api]}. Behind a proxy, set agent.modelProxy; for a slow server, raise ${entry}.requestTimeoutMs`;
	}
	if (status === 403 && api === 'bedrock') return 'Check the AWS credentials, and that they may invoke this model';
	if (status === 401 || status === 403) return `Check ${entry}.apiKey and ${entry}.headers`;
	if (status === 402 || status === 429) return "Check the account's credit and rate limits, or try again later";
	if (status === 404 || status === 405) return `Check ${entry}.model, and ${entry}.${ADDRESSES[api]}`;
	if (api === 'chat' && /reasoning_effort|\bresponses\b/i.test(message)) {
		return `Set ${entry}.api to responses; without it, some models call tools only with reasoning_effort 'none' in parameters`;
	}
	if (/\btool|function.call/i.test(message)) return NEEDS_TOOLS;
	return status >= 500 ? "Read the server's log, or try again later" : `Check ${entry}.model and ${entry}.parameters`;
}

function faultIn({ fault, toolCalls = [] }: Reply, who: string): Pick<ModelCheck, 'message' | 'advice'> | undefined {
	if (fault) return { message: fault, advice: `If the reply was cut off, raise agent.maxTokens. ${NEEDS_TOOLS}` };
	if (toolCalls.some((call) => call.name === PROBE.name && isRecord(call.arguments))) return undefined;
	const did = toolCalls.length > 0 ? 'made a tool call that cannot be used' : 'answered, but did not call the tool';
	return { message: `${who} ${did}`, advice: NEEDS_TOOLS };
}

function notesOn({ maxReplyTokens, contextTokens }: Quirks, { settings }: AgentConfig, api: ApiName): string[] {
	return [
		maxReplyTokens < settings.maxTokens && `Replies are limited to ${maxReplyTokens} tokens, below agent.maxTokens`,
		contextTokens < Infinity && `Conversations are compacted to a context of ${contextTokens} tokens`,
		Math.min(contextTokens, settings.contextTokens ?? Infinity) === Infinity && CONTEXT_NOTES[api],
	].filter((note) => typeof note === 'string');
}

/** Asks a model for one small tool call, as a run would. It never throws. */
export async function tryModel(inputs: Inputs, config: AgentConfig, name = config.settings.model): Promise<ModelCheck> {
	let settings: ModelSettings | undefined;
	try {
		const model = clientOf(inputs, config, name);
		settings = settingsOf(inputs, config, name);
		const { api = 'chat' } = settings;
		const reply = await model.reply({
			system: 'You are being tested. Use your tool.',
			messages: [{ role: 'user', content: `Call the tool ${PROBE.name} with the word "ready".` }],
			tools: [PROBE],
			maxTokens: config.settings.maxTokens,
			contextTokens: config.settings.contextTokens,
			maxRetries: 2,
			signal: new AbortController().signal,
		});
		const who = oneLine(`the model ${settings.model} at ${settings.baseUrl.origin}`);
		const fault = faultIn(reply, who);
		return { ok: !fault, name, message: `${who} called the tool`, ...fault, notes: notesOn(model.quirks, config, api) };
	} catch (error) {
		const advice = adviceOnFailure(error, settings);
		return { ok: false, name, message: oneLine(messageOf(error)), advice, notes: [] };
	}
}
