// https://docs.aws.amazon.com/bedrock/latest/APIReference/API_runtime_Converse.html
import type * as Library from '@ai-sdk/amazon-bedrock';
import { isRecord, valueAt } from '../../../utility/values.ts';
import type { Api, JsonObject } from './api.ts';
import { addDelta, parsedInput, recordAt, recordsAt } from './deltas.ts';
import { completeWith } from './sdk.ts';

/** Amazon Nova takes only the first three at the top of a tool's schema. The others are there only when it refers to them. */
const SCHEMA_KEYS = ['type', 'properties', 'required', '$defs', 'definitions'];

function trimSchemas(toolConfig: unknown): void {
	for (const tool of recordsAt(toolConfig, 'tools')) {
		const schema = recordAt(tool, 'toolSpec', 'inputSchema', 'json');
		for (const key of Object.keys(schema)) if (!SCHEMA_KEYS.includes(key)) delete schema[key];
	}
}

function wholeBlock([kind, fields]: [string, JsonObject]): JsonObject {
	if (kind === 'toolUse') return { toolUse: { ...fields, input: parsedInput(fields.input) } };
	if (kind !== 'reasoningContent') return fields;
	return { reasoningContent: fields.redactedContent ? fields : { reasoningText: { text: '', ...fields } } };
}

/** https://docs.aws.amazon.com/bedrock/latest/APIReference/API_runtime_ConverseStream.html */
async function assemble(events: AsyncIterable<JsonObject>): Promise<unknown> {
	const answer: JsonObject = {};
	const blocks = new Map<unknown, [kind: string, fields: JsonObject]>();
	for await (const event of events) {
		addDelta(answer, { ...recordAt(event, 'messageStop'), ...recordAt(event, 'metadata') });
		const {
			contentBlockIndex: index,
			start,
			delta = start,
		} = recordAt(event.contentBlockStart ?? event.contentBlockDelta);
		if (!isRecord(delta)) continue;
		const kind = ['toolUse', 'reasoningContent', 'text'].find((key) => key in delta);
		if (!kind) continue;
		const [, fields] = blocks.get(index) ?? blocks.set(index, [kind, {}]).get(index)!;
		addDelta(fields, kind === 'text' ? delta : recordAt(delta, kind), ['text', 'signature', 'input']);
	}
	const message = { role: 'assistant', content: [...blocks.values()].map(wholeBlock) };
	return answer.stopReason && answer.usage ? { ...answer, output: { message } } : undefined;
}

export const bedrock: Api = {
	path: (model, stream) => `/model/${encodeURIComponent(model)}/converse${stream ? '-stream' : ''}`,
	ownFields: ['modelId', 'system', 'messages', 'toolConfig'],
	limitPaths: [['inferenceConfig', 'maxTokens']],
	complete: completeWith({
		reasoningKey: 'bedrock',
		reply: { name: "one of Bedrock's Converse API", field: 'output' },
		open: (require, standIns, model) =>
			(require('@ai-sdk/amazon-bedrock') as typeof Library).createAmazonBedrock(standIns)(model),
		cacheMark: { bedrock: { cachePoint: { type: 'default' } } },
		finishBody({ toolConfig, system, messages }, { parameters, quirks, replyTokens }) {
			const { inferenceConfig: given, ...others } = parameters;
			const fields = others.additionalModelRequestFields;
			if (isRecord(fields) && quirks.workarounds.includes('noThinking')) {
				others.additionalModelRequestFields = { ...fields, thinking: undefined, reasoning_config: undefined };
			}
			const inferenceConfig = { ...(isRecord(given) && given), maxTokens: replyTokens };
			trimSchemas(toolConfig);
			return { ...others, toolConfig, system, messages, inferenceConfig };
		},
		finishOf: (answer) => valueAt(answer, ['stopReason']),
	}),
	assemble,
	counts(answer) {
		const at = (name: string): unknown => valueAt(answer, ['usage', name]);
		const [cached, cacheWritten] = [at('cacheReadInputTokens'), at('cacheWriteInputTokens')];
		return { prompt: [at('inputTokens'), cached, cacheWritten], completion: at('outputTokens'), cached, cacheWritten };
	},
};
