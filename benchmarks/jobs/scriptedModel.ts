import { text } from 'node:stream/consumers';
import { serveOnLoopback, type LoopbackServer } from '../../examples/loopback.ts';
import type { HttpFetchResult } from '../../utility/reading/result.ts';

export type Call = [name: string, args: object];

export interface ToolResult<Result = HttpFetchResult> {
	ok: boolean;
	result: Result;
	error?: string;
}

/** A model's side of one conversation. It yields the calls of each reply, is given their results, and returns its answer. */
export type Script<Answer = string> = Generator<Call[], Answer, ToolResult<never>[]>;

export interface ScriptedModel extends LoopbackServer {
	/** The length of each request's body. */
	sizes: number[];
	/** Gives the script for a conversation that starts with that prompt. In a task, the last message is its page. */
	scriptFor?: (prompt: string, last: string) => Script;
}

interface ChatMessage {
	role: string;
	content: string;
}

/** One reply's calls, and what they gave. */
export function* ask<Result = HttpFetchResult>(calls: Call[]): Script<ToolResult<Result>[]> {
	return yield calls;
}

/** A chat completions server whose scripts know only what the requests hold. */
export async function startScriptedModel(): Promise<ScriptedModel> {
	const scripts = new Map<string, Script>();

	function replyTo(messages: ChatMessage[]): object {
		const prompt = messages.find(({ role }) => role === 'user')!.content;
		const results = messages.slice(messages.findLastIndex(({ role }) => role !== 'tool') + 1);
		if (results.length === 0) scripts.set(prompt, model.scriptFor!(prompt, messages.at(-1)!.content));
		const { value } = scripts.get(prompt)!.next(results.map(({ content }) => JSON.parse(content)));
		if (typeof value === 'string') return { message: { role: 'assistant', content: value }, finish_reason: 'stop' };
		const tool_calls = value.map(([name, args], index) => ({
			id: `call_${messages.length}_${index}`,
			type: 'function',
			function: { name, arguments: JSON.stringify(args) },
		}));
		return { message: { role: 'assistant', content: null, tool_calls }, finish_reason: 'tool_calls' };
	}

	const server = await serveOnLoopback((request, response) => {
		text(request)
			.then((body) => {
				model.sizes.push(body.length);
				const choices = [{ index: 0, ...replyTo(JSON.parse(body).messages) }];
				response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ choices }));
			})
			.catch((error) => response.writeHead(400).end(`the script failed: ${String(error)}`));
	});
	const model: ScriptedModel = Object.assign(server, { sizes: [] });
	return model;
}
