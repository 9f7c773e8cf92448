// https://platform.claude.com/docs/en/api/messages
import type * as Library from '@ai-sdk/anthropic';
import { valueAt } from '../../../utility/values.ts';
import type { Api, JsonObject } from './api.ts';
import { addDelta, parsedInput, recordAt } from './deltas.ts';
import { completeWith } from './sdk.ts';

/** https://platform.claude.com/docs/en/build-with-claude/streaming */
async function assemble(events: AsyncIterable<JsonObject>): Promise<unknown> {
	const [message, usage]: [JsonObject, JsonObject] = [{}, {}];
	const blocks = new Map<unknown, JsonObject>();
	for await (const event of events) {
		const { type: _, ...delta } = recordAt(event, 'delta');
		addDelta(message, recordAt(event, 'message'));
		addDelta(usage, { ...recordAt(event, 'message', 'usage'), ...recordAt(event, 'usage') });
		if (event.type === 'message_delta') addDelta(message, delta);
		if (event.type === 'content_block_start') blocks.set(event.index, recordAt(event, 'content_block'));
		const block = event.type === 'content_block_delta' && blocks.get(event.index);
		if (block) addDelta(block, delta, ['text', 'thinking', 'signature', 'partial_json']);
	}
	const content = [...blocks.values()].map(({ partial_json: text, ...block }) =>
		String(block.type).endsWith('tool_use') ? { ...block, input: parsedInput(text || block.input) } : block
	);
	return message.stop_reason ? { ...message, content, usage } : undefined;
}

export const anthropic: Api = {
	path: () => '/v1/messages',
	ownFields: ['model', 'system', 'messages', 'tools', 'stream'],
	limitPaths: [['max_tokens']],
	complete: completeWith({
		reasoningKey: 'anthropic',
		reply: { name: "a message of Anthropic's API", field: 'content' },
		open: (require, standIns, model) =>
			(require('@ai-sdk/anthropic') as typeof Library).createAnthropic(standIns)(model),
		cacheMark: { anthropic: { cacheControl: { type: 'ephemeral' } } },
		finishBody({ model, tools, system, messages, max_tokens }, { parameters, quirks, stream }) {
			const { max_tokens: _, thinking, ...others } = parameters;
			const thinks = !quirks.workarounds.includes('noThinking');
			return {
				...others,
				...(thinks && { thinking }),
				...(stream && { stream }),
				model,
				tools,
				system,
				messages,
				max_tokens,
			};
		},
		finishOf: (answer) => valueAt(answer, ['stop_reason']),
	}),
	assemble,
	counts(answer) {
		const at = (name: string): unknown => valueAt(answer, ['usage', name]);
		const [cached, cacheWritten] = [at('cache_read_input_tokens'), at('cache_creation_input_tokens')];
		return {
			prompt: [at('input_tokens'), cached, cacheWritten],
			completion: at('output_tokens'),
			cached,
			cacheWritten,
		};
	},
};
