import { oneLine } from '../../utility/text.ts';
import { isRecord, messageOf } from '../../utility/values.ts';
import type { AgentConfig } from '../config/agentConfig.ts';
import type { Inputs } from '../config/otherBlocks.ts';
import type { ToolDefinition } from '../types.ts';
import { ModelError } from './client.ts';
import type { Habits } from './habits.ts';
import { modelsOf } from './models.ts';
import type { Reply } from './reply.ts';
import { modelSettings } from './settings.ts';

/** Each text is one line, and holds no secret. */
export interface ModelVerdict {
	ok: boolean;
	/** The model's name under `models.generative`. */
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

function adviceOnFailure(error: unknown, entry: string): string {
	if (!(error instanceof ModelError)) return 'Correct that setting';
	const { status, message } = error;
	if (status === undefined) {
		return `Check that the server runs, and ${entry}.baseUrl, which mostly ends in /v1. Behind a proxy, set agent.modelProxy; for a slow server, raise ${entry}.requestTimeoutMs`;
	}
	if (status === 401 || status === 403) return `Check ${entry}.apiKey and ${entry}.headers`;
	if (status === 402 || status === 429) return "Check the account's credit and rate limits, or try again later";
	if (status === 404 || status === 405) return `Check ${entry}.model, and ${entry}.baseUrl, which mostly ends in /v1`;
	if (message.includes('reasoning_effort')) {
		return `Set reasoning_effort in ${entry}.parameters as the server asks; some models call tools only with 'none'`;
	}
	if (/\btool|function.call/i.test(message)) return NEEDS_TOOLS;
	return status >= 500 ? "Read the server's log, or try again later" : `Check ${entry}.model and ${entry}.parameters`;
}

function faultIn({ fault, toolCalls = [] }: Reply, who: string): Pick<ModelVerdict, 'message' | 'advice'> | undefined {
	if (fault) return { message: fault, advice: `If the reply was cut off, raise agent.maxTokens. ${NEEDS_TOOLS}` };
	if (toolCalls.some((call) => call.name === PROBE.name && isRecord(call.arguments))) return undefined;
	const did = toolCalls.length > 0 ? 'made a tool call that cannot be used' : 'answered, but did not call the tool';
	return { message: `${who} ${did}`, advice: NEEDS_TOOLS };
}

function notesOn({ maxReplyTokens, contextTokens }: Habits, { settings }: AgentConfig): string[] {
	return [
		maxReplyTokens < settings.maxTokens && `Replies are limited to ${maxReplyTokens} tokens, below agent.maxTokens`,
		contextTokens < Infinity && `Conversations are fitted to a context of ${contextTokens} tokens`,
		Math.min(contextTokens, settings.contextTokens ?? Infinity) === Infinity &&
			'If this server cuts long prompts in silence, as Ollama does, set agent.contextTokens',
	].filter((note) => note !== false);
}

/** Asks a model for one small tool call, as a run would. It never throws. */
export async function tryModel(
	inputs: Inputs,
	config: AgentConfig,
	name = config.settings.model
): Promise<ModelVerdict> {
	try {
		const model = modelsOf(inputs, config)(name);
		const settings = modelSettings(inputs, name);
		const reply = await model.reply({
			system: 'You are being tested. Use your tool.',
			messages: [{ role: 'user', content: `Call the tool ${PROBE.name} with the word "ready".` }],
			tools: [PROBE],
			maxTokens: config.settings.maxTokens,
			contextTokens: config.settings.contextTokens,
			signal: new AbortController().signal,
		});
		const who = oneLine(`the model ${settings.model} at ${settings.baseUrl.origin}`);
		const fault = faultIn(reply, who);
		return { ok: !fault, name, message: `${who} called the tool`, ...fault, notes: notesOn(model.habits, config) };
	} catch (error) {
		const advice = adviceOnFailure(error, oneLine(`models.generative.${name}`));
		return { ok: false, name, message: oneLine(messageOf(error)), advice, notes: [] };
	}
}
