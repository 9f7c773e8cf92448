// https://platform.claude.com/docs/en/api/messages
import type * as Library from '@ai-sdk/anthropic';
import { valueAt } from '../../../utility/values.ts';
import type { Api } from './api.ts';
import { completeWith } from './sdk.ts';

export const anthropic: Api = {
	path: () => '/v1/messages',
	ownFields: ['model', 'system', 'messages', 'tools', 'stream'],
	limitPaths: [['max_tokens']],
	complete: completeWith({
		echoKey: 'anthropic',
		reply: { name: "a message of Anthropic's API", field: 'content' },
		open: (require, standIns, model) =>
			(require('@ai-sdk/anthropic') as typeof Library).createAnthropic(standIns)(model),
		cacheMark: { anthropic: { cacheControl: { type: 'ephemeral' } } },
		finishBody({ model, tools, system, messages, max_tokens }, { parameters, quirks }) {
			const { max_tokens: _, thinking, ...others } = parameters;
			const thinks = !quirks.workarounds.includes('noThinking');
			return { ...others, ...(thinks && { thinking }), model, tools, system, messages, max_tokens };
		},
		finishOf: (answer) => valueAt(answer, ['stop_reason']),
	}),
	counts(answer) {
		const at = (name: string): unknown => valueAt(answer, ['usage', name]);
		const cached = at('cache_read_input_tokens');
		return {
			prompt: [at('input_tokens'), cached, at('cache_creation_input_tokens')],
			completion: at('output_tokens'),
			cached,
		};
	},
};
