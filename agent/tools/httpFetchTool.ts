import { admit, rehearse } from '../../utility/fetch/admit.ts';
import { parseArguments, type FetchArguments } from '../../utility/fetch/arguments.ts';
import { startCall, type Call } from '../../utility/fetch/call.ts';
import { recordOf, type CallRecord } from '../../utility/fetch/callRecord.ts';
import { Deadline } from '../../utility/deadline.ts';
import { fetchDocument } from '../../utility/fetch/document.ts';
import { createEngine, type Engine } from '../../utility/fetch/engine.ts';
import { invalid, type HttpFetchError } from '../../utility/fetch/errors.ts';
import { explain, type Explanation } from '../../utility/fetch/explain.ts';
import { failureOf } from '../../utility/fetch/failures.ts';
import type { Resolve } from '../../utility/net/lookup.ts';
import { PageCache } from '../../utility/fetch/pageCache.ts';
import { resultOf, type HttpFetchResult } from '../../utility/fetch/result.ts';
import type { HttpFetchConfig } from '../../utility/config/options.ts';
import { resolveHttpFetchConfig } from '../../utility/policy/resolveConfig.ts';
import type { AgentTool, ToolContext } from '../types.ts';
import { attemptedHops } from './attemptedHops.ts';
import { httpFetchDefinition } from './httpFetchDefinition.ts';

export interface HttpFetchTool extends AgentTool {
	handler(args: unknown, ctx?: ToolContext): Promise<HttpFetchResult>;
	/** What this tool's policy says of a URL. It never connects. */
	explain(url: unknown, method?: unknown): Promise<Explanation>;
	/** For an operations API that has moved. The ports that it had stay refused. */
	addOperationsPort(port: number): void;
}

/**
 * Called once for each call. What it returns is given the call's record before each request leaves, and again at the
 * end. If it rejects before a request, that request is not sent.
 */
export type Audit = (ctx: ToolContext) => (record: CallRecord) => Promise<void>;

export interface HttpFetchToolOptions {
	/** The ports of Harper's operations API, which the tool must never reach. */
	operationsPorts?: Iterable<number>;
	resolve?: Resolve;
	audit?: Audit;
}

/** A stalled log must not hold a call that is over, or that was cancelled. */
const LAST_RECORD_WAIT_MS = 1000;

async function writeLast(write: ReturnType<Audit>, record: CallRecord): Promise<void> {
	const wait = new Deadline(LAST_RECORD_WAIT_MS);
	await wait.race(() => write(record)).catch(() => {});
	wait.close();
}

export function httpFetchToolOn(engine: Engine, audit?: Audit): HttpFetchTool {
	const { policy } = engine;
	const pages = new PageCache();

	function laterPage(request: FetchArguments, ctx: ToolContext): HttpFetchResult {
		const document = pages.get(ctx.sessionId, request);
		if (!document)
			throw invalid(
				'offset',
				'reads on in the result of this same request, and there is none; start again at offset 0'
			);
		return resultOf(document, {
			offset: request.offset,
			maxChars: request.maxChars,
			maxResultBytes: ctx.maxResultBytes,
		});
	}

	async function firstPage(request: FetchArguments, ctx: ToolContext, call: Call): Promise<HttpFetchResult> {
		pages.forget(ctx.sessionId, request);
		request.approved = ctx.approved === true;
		const document = await fetchDocument(engine, request, call);
		const result = resultOf(document, { offset: 0, maxChars: request.maxChars, maxResultBytes: ctx.maxResultBytes });
		if (result.nextOffset !== undefined)
			pages.keep(ctx.sessionId, request, { ...document, headers: { ...document.headers } });
		return result;
	}

	/** A call that reached no hop is still recorded with where it meant to go. */
	function finalRecord(args: unknown, call: Call, failure?: HttpFetchError): CallRecord {
		return recordOf(engine, call.hops.length > 0 ? call : { ...call, hops: attemptedHops(args) }, failure);
	}

	async function handler(args: unknown, ctx: ToolContext = {}): Promise<HttpFetchResult> {
		const write = audit?.(ctx);
		let call: Call | undefined;
		let result: HttpFetchResult;
		let offset: number | undefined;
		try {
			const request = parseArguments(policy, args);
			if (request.offset > 0) {
				offset = request.offset;
				result = laterPage(request, ctx);
			} else {
				const started = (call = startCall(new Deadline(request.timeoutMs, ctx.signal)));
				if (write) call.beforeSend = () => write({ ...recordOf(engine, started), error: 'unfinished' });
				result = await firstPage(request, ctx, call);
			}
		} catch (error) {
			call ??= startCall();
			const failure = failureOf(engine, call, error);
			if (write) await writeLast(write, { ...finalRecord(args, call, failure), offset });
			throw failure;
		}
		// The request has gone, so the caller must get its result even if the record stays unfinished.
		if (write) await writeLast(write, { ...finalRecord(args, call ?? startCall()), offset });
		return result;
	}

	/** Asks only about a request that nothing else refuses. The handler reports any other. */
	async function approvalReason(args: unknown, ctx: ToolContext): Promise<string | undefined> {
		if (policy.approve.size === 0) return undefined;
		let call: Call | undefined;
		try {
			const request = parseArguments(policy, args);
			if (request.offset > 0 || !policy.approve.has(request.method)) return undefined;
			call = startCall(new Deadline(request.timeoutMs, ctx.signal));
			admit(engine, request, call);
			await rehearse(engine, { ...request, approved: true }, call);
			return `${request.method} to ${request.url.origin} needs approval (agent.httpFetch.approve)`;
		} catch {
			return undefined;
		} finally {
			call?.deadline.close();
		}
	}

	async function declined(args: unknown, ctx: ToolContext, why: string): Promise<void> {
		const record = finalRecord(args, startCall());
		await audit?.(ctx)({ ...record, decision: 'refused', reason: why, rule: 'approve' });
	}

	return {
		def: httpFetchDefinition(policy),
		handler,
		approvalReason,
		declined,
		explain: (url, method) => explain(engine, url, method),
		addOperationsPort: (port) => void policy.operationsPorts.add(port),
	};
}

/**
 * Builds the `http_fetch` tool for a policy, which is then fixed. Gives undefined when the policy removes the tool.
 *
 * @throws {Error} When the policy is malformed.
 * @example
 * const tool = buildHttpFetchTool({ allow: ['example.com'] });
 * const { body } = await tool.handler({ url: 'https://example.com/' }, { sessionId: 'one' });
 */
export function buildHttpFetchTool(
	config: HttpFetchConfig = true,
	{ operationsPorts, resolve, audit }: HttpFetchToolOptions = {}
): HttpFetchTool | undefined {
	const resolved = resolveHttpFetchConfig(config);
	return resolved === false ? undefined : httpFetchToolOn(createEngine(resolved, { operationsPorts, resolve }), audit);
}
