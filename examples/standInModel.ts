import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { serveOnLoopback, type LoopbackServer } from './loopback.ts';

export interface Call {
	name: string;
	arguments: object;
}

/** Gives the next call for a conversation, or undefined to end it. */
export type Play = (messages: { role: string; content: string | null }[]) => Call | undefined;

export interface StandInModel extends LoopbackServer {
	play: Play;
	/** As an entry of Harper's models. */
	entry: object;
}

/** The demonstration needs no account with any provider, so this answers in a model's place, with whatever `play` says. */
export async function serveStandInModel(): Promise<StandInModel> {
	async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
		const { messages } = (await json(request)) as { messages: Parameters<Play>[0] };
		const call = model.play(messages);
		const asked = call && { name: call.name, arguments: JSON.stringify(call.arguments) };
		const tool_calls = asked && [{ id: `call_${messages.length}`, type: 'function', function: asked }];
		const message = { role: 'assistant', content: call ? null : 'Done.', tool_calls };
		response.setHeader('content-type', 'application/json');
		response.end(JSON.stringify({ choices: [{ message, finish_reason: call ? 'tool_calls' : 'stop' }] }));
	}
	const server = await serveOnLoopback(
		(request, response) => void answer(request, response).catch(() => response.destroy())
	);
	const entry = { backend: 'openai', model: 'stand-in', baseUrl: `${server.url}/v1` };
	const model: StandInModel = Object.assign(server, { play: () => undefined, entry });
	return model;
}
