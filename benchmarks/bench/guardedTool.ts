import { setMaxListeners } from 'node:events';
import { buildHttpFetchTool, type HttpFetchResult, type HttpFetchTool } from '../../agent/index.ts';
import type { Audit } from '../../agent/tools/httpFetchTool.ts';
import type { HttpFetchOptions } from '../../utility/config/options.ts';

/** The most that a call may ask for by default. */
export const CAP_BYTES = 5_000_000;

const { signal } = new AbortController();
setMaxListeners(0, signal);

/** A tool with a rule for each step of the check to apply. */
export function guardedTool(
	otherAllowed: readonly string[] = [],
	more: HttpFetchOptions = {},
	audit?: Audit
): HttpFetchTool {
	return buildHttpFetchTool(
		{
			allow: [...otherAllowed, 'localhost'],
			deny: ['*.denied.localhost', '127.1.0.0/16'],
			publicOnly: true,
			allowPrivate: ['localhost'],
			methods: ['GET', 'POST'],
			approve: ['POST'],
			...more,
		},
		{ operationsPorts: [9925], audit }
	)!;
}

/** Calls as the agent does, with a conversation and a signal, but reads the whole body in one result. */
export function callTool(tool: HttpFetchTool, url: string): Promise<HttpFetchResult> {
	return tool.handler({ url, maxBytes: CAP_BYTES }, { sessionId: 'benchmark', signal });
}
