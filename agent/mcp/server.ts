import {
	CLIENT_CAPABILITIES_META_KEY,
	ProtocolError,
	ProtocolErrorCode,
	Server,
	type CallToolResult,
	type InputRequiredResult,
	type ServerContext,
} from '@modelcontextprotocol/server';
import type { HttpFetchOptions } from '../../utility/config/options.ts';
import { shorten } from '../../utility/text.ts';
import { isRecord, messageOf, valueAt } from '../../utility/values.ts';
import { PACKAGE_NAME, VERSION } from '../../utility/version.ts';
import type { HttpFetchTool } from '../tools/httpFetchTool.ts';
import type { Approvals } from './approvals.ts';
import { listing } from './listing.ts';

/** A process is one conversation, for `ref`, paging and `maxSessionCalls`. */
const SESSION_ID = 'mcp';

export interface Offer {
	tool: HttpFetchTool;
	policy: HttpFetchOptions;
	approvals: Approvals;
	maxResultBytes: number;
}

type Request = ServerContext['mcpReq'];

/** Whether the client can show a form. Since 2026-07-28 each request says so. One that names no mode means forms. */
function canElicit(server: Server, { envelope }: Request): boolean {
	const capabilities = valueAt(envelope, [CLIENT_CAPABILITIES_META_KEY]) ?? server.getClientCapabilities();
	const modes = valueAt(capabilities, ['elicitation']);
	return isRecord(modes) && (modes.form !== undefined || modes.url === undefined);
}

async function call(
	{ tool, approvals, maxResultBytes }: Offer,
	args: unknown,
	request: Request,
	canAsk: boolean
): Promise<CallToolResult | InputRequiredResult> {
	// Nothing is said of what the client has read, so the data guard assumes the worst.
	const ctx = { sessionId: SESSION_ID, forModel: true, maxResultBytes, signal: request.signal };
	try {
		const id = request.requestState<string>();
		const hold = id === undefined && canAsk && (await tool.hold(args, ctx));
		if (hold) return await approvals.ask(args, ctx, hold);
		const grant = id !== undefined && (await approvals.redeem(id, args, request));
		const result = await tool.handler(args, { ...ctx, ...grant });
		return { content: [{ type: 'text', text: JSON.stringify(result) }] };
	} catch (error) {
		return { isError: true, content: [{ type: 'text', text: shorten(messageOf(error), maxResultBytes) }] };
	}
}

/**
 * Lists no tool without an `offer`. It is the SDK's low-level server because the other checks arguments itself, and
 * would refuse some that the tool understands, without a record.
 */
export function createServer(offer: Offer | undefined, onCall: (ended: Promise<unknown>) => void): Server {
	const server = new Server(
		{ name: PACKAGE_NAME, version: VERSION },
		{ capabilities: { tools: {} }, inputRequired: { roundTimeoutMs: offer?.approvals.waitMs } }
	);
	server.setRequestHandler('tools/list', (_, { mcpReq }) => ({
		tools: offer ? [listing(offer.tool.modelDef, offer.policy, canElicit(server, mcpReq))] : [],
	}));
	server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => {
		if (params.name !== offer?.tool.def.name) {
			throw new ProtocolError(ProtocolErrorCode.InvalidParams, `there is no tool named ${shorten(params.name, 100)}`);
		}
		const result = call(offer, params.arguments ?? {}, mcpReq, canElicit(server, mcpReq));
		onCall(result);
		return result;
	});
	return server;
}
