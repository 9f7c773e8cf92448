import { PassThrough } from 'node:stream';
import { Client } from '@modelcontextprotocol/client';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';

export const linesOf = (text) =>
	text
		.split('\n')
		.filter(Boolean)
		.map((line) => JSON.parse(line));

/**
 * The SDK's client, on the streams of a command that has been started. The server's transport frames messages alike in
 * both directions. `elicit` answers for the client's user.
 */
export async function connectTo(started, { elicit, ...options } = {}) {
	const client = new Client({ name: 'test', version: '1' }, options);
	if (elicit) client.setRequestHandler('elicitation/create', ({ params }) => elicit(params));
	await client.connect(new StdioServerTransport(started.child.stdout.pipe(new PassThrough()), started.child.stdin));
	const attempt = (input, more) => client.callTool({ name: 'http_fetch', arguments: input }, more);
	async function call(input) {
		const { isError, content } = await attempt(input);
		return isError ? { failed: content[0].text } : JSON.parse(content[0].text);
	}
	const end = () => (started.child.stdin.end(), started.done);
	return { ...started, client, attempt, call, end, tools: (await client.listTools()).tools };
}
