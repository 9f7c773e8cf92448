// https://platform.openai.com/docs/api-reference/responses/create
import type * as Library from '@ai-sdk/openai';
import { valueAt } from '../../../utility/values.ts';
import { ServerError } from '../errors.ts';
import { bounded } from '../nesting.ts';
import type { Api } from './api.ts';
import { recordsAt } from './deltas.ts';
import { completeWith } from './sdk.ts';

export const responses: Api = {
	path: () => '/responses',
	ownFields: ['model', 'input', 'tools', 'stream', 'store', 'background', 'conversation', 'previous_response_id'],
	limitPaths: [['max_output_tokens']],
	complete: completeWith({
		reasoningKey: 'responses',
		reply: { name: 'one of the Responses API', field: 'output' },
		open: (require, standIns, model) =>
			(require('@ai-sdk/openai') as typeof Library).createOpenAI(standIns).responses(model),
		options: { openai: { store: false } },
		finishBody(body, { model, parameters, quirks, replyTokens, stream }) {
			const { max_output_tokens: _, include: given = [], ...others } = parameters;
			// The library asks for it only by the model's name, which for a deployment can be anything.
			const reasoning = quirks.workarounds.includes('noEncryptedReasoning') ? [] : ['reasoning.encrypted_content'];
			const include = [...new Set([given, reasoning].flat())];
			// Left unsaid, `strict` would make every optional argument a required one.
			const tools = recordsAt(body, 'tools').map((tool) => ({ ...tool, strict: false }));
			return {
				...others,
				model,
				store: false,
				...(stream && { stream }),
				...(include.length > 0 && { include }),
				...(tools.length > 0 && { tools }),
				// OpenAI lets a message go without its type, and llama.cpp does not.
				input: recordsAt(body, 'input').map((item) => ({ type: 'message', ...item })),
				max_output_tokens: replyTokens,
			};
		},
		repairAnswer(answer) {
			for (const item of recordsAt(answer, 'output')) {
				if (item.type === 'function_call') item.id ??= item.call_id;
				// The library parses the arguments of some calls itself.
				if (typeof item.arguments === 'string') item.arguments = bounded(item.arguments);
				if (item.type !== 'message') continue;
				item.content = recordsAt(item, 'content').map(({ text, refusal }) => ({
					type: 'output_text',
					text: text ?? refusal,
					annotations: [],
				}));
			}
		},
		finishOf: (answer) => valueAt(answer, ['incomplete_details', 'reason']) ?? valueAt(answer, ['status']),
	}),
	async assemble(events) {
		let answer: unknown;
		for await (const event of events) {
			if (event.type === 'error') throw new ServerError(undefined, event);
			// The last event repeats the whole.
			if (/^response\.(?:completed|incomplete|failed)$/.test(String(event.type))) answer = event.response;
		}
		return answer;
	},
	counts(answer) {
		const at = (...path: string[]): unknown => valueAt(answer, ['usage', ...path]);
		return {
			prompt: [at('input_tokens')],
			completion: at('output_tokens'),
			cached: at('input_tokens_details', 'cached_tokens'),
		};
	},
};
