import { ProtocolError, ProtocolErrorCode, Server, type CallToolResult } from '@modelcontextprotocol/server';
import type { HttpFetchOptions } from '../../utility/config/options.ts';
import { shorten } from '../../utility/text.ts';
import { messageOf } from '../../utility/values.ts';
import { PACKAGE_NAME, VERSION } from '../../utility/version.ts';
import type { HttpFetchTool } from '../tools/httpFetchTool.ts';
import { listing } from './listing.ts';

/** A process is one conversation, for paging and for `maxSessionCalls`. */
const SESSION_ID = 'mcp';

export interface Offer {
	tool: HttpFetchTool;
	policy: HttpFetchOptions;
	maxResultBytes: number;
}

async function call({ tool, maxResultBytes }: Offer, args: unknown, signal: AbortSignal): Promise<CallToolResult> {
	try {
		// Nothing is said of what the client has read, so the data guard assumes the worst.
		const result = await tool.handler(args, { sessionId: SESSION_ID, forModel: true, maxResultBytes, signal });
		return { content: [{ type: 'text', text: JSON.stringify(result) }] };
	} catch (error) {
		return { isError: true, content: [{ type: 'text', text: messageOf(error) }] };
	}
}

/**
 * Lists no tool without an `offer`. It is the SDK's low-level server because the other checks arguments itself, and
 * would refuse some that the tool understands, without a record.
 */
export function createServer(offer: Offer | undefined, onCall: (ended: Promise<unknown>) => void): Server {
	const server = new Server({ name: PACKAGE_NAME, version: VERSION }, { capabilities: { tools: {} } });
	server.setRequestHandler('tools/list', () => ({ tools: offer ? [listing(offer.tool.modelDef, offer.policy)] : [] }));
	server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => {
		if (params.name !== offer?.tool.def.name) {
			throw new ProtocolError(ProtocolErrorCode.InvalidParams, `there is no tool named ${shorten(params.name, 100)}`);
		}
		const result = call(offer, params.arguments ?? {}, mcpReq.signal);
		onCall(result);
		return result;
	});
	return server;
}
