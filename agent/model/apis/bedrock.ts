// https://docs.aws.amazon.com/bedrock/latest/APIReference/API_runtime_Converse.html
import type * as Library from '@ai-sdk/amazon-bedrock';
import { isRecord, valueAt } from '../../../utility/values.ts';
import type { Api } from './api.ts';
import { completeWith } from './sdk.ts';

export const bedrock: Api = {
	path: (model) => `/model/${encodeURIComponent(model)}/converse`,
	ownFields: ['modelId', 'system', 'messages', 'toolConfig'],
	limitPaths: [['inferenceConfig', 'maxTokens']],
	complete: completeWith({
		echoKey: 'bedrock',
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
			return { ...others, toolConfig, system, messages, inferenceConfig };
		},
		finishOf: (answer) => valueAt(answer, ['stopReason']),
	}),
	counts(answer) {
		const at = (name: string): unknown => valueAt(answer, ['usage', name]);
		const cached = at('cacheReadInputTokens');
		return { prompt: [at('inputTokens'), cached, at('cacheWriteInputTokens')], completion: at('outputTokens'), cached };
	},
};
