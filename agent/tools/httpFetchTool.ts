import type { HttpFetchConfig } from '../../utility/config/options.ts';
import { parseArguments, type FetchArguments } from '../../utility/fetch/request/arguments.ts';
import { startCall } from '../../utility/fetch/call.ts';
import { createEngine, type Engine } from '../../utility/fetch/engine.ts';
import { HttpFetchError } from '../../utility/fetch/errors.ts';
import { explain, type Circumstances, type Explanation } from '../../utility/fetch/explain.ts';
import { Recorder, type WriteRecord } from '../../utility/fetch/record/recorder.ts';
import type { HttpFetchResult } from '../../utility/fetch/response/result.ts';
import type { Resolve } from '../../utility/gate/net/lookup.ts';
import { ownHeaders } from '../../utility/fetch/request/request.ts';
import { credentialsFor } from '../../utility/gate/policy/credentials.ts';
import { wireKey } from '../../utility/gate/policy/typedUrls.ts';
import type { Policy, SecretSources } from '../../utility/gate/policy/policy.ts';
import { resolveHttpFetchConfig } from '../../utility/gate/policy/resolveConfig.ts';
import { hostAndPort } from '../../utility/gate/policy/target.ts';
import type { Ask } from '../../utility/gate/policy/verdict.ts';
import { listSome } from '../../utility/text.ts';
import type { AgentTool, Hold, ToolContext, ToolDefinition } from '../types.ts';
import { httpFetchDefinition, sideDefinition } from './httpFetchDefinition.ts';

export interface HttpFetchTool extends AgentTool {
	modelDef: ToolDefinition;
	/** For a side conversation. */
	sideDef: ToolDefinition;
	readonly policy: Readonly<Policy>;
	handler(args: unknown, ctx?: ToolContext): Promise<HttpFetchResult>;
	hold(args: unknown, ctx?: ToolContext): Promise<Hold | undefined>;
	/** What this tool's policy says of a URL. It never connects. */
	explain(url: unknown, method?: unknown, circumstances?: Circumstances): Promise<Explanation>;
	/** For an operations API that has moved. The ports that it had stay refused. */
	addOperationsPort(port: number): void;
}

/** Called once for each call. */
export type Audit = (ctx: ToolContext) => WriteRecord;

export interface HttpFetchToolOptions extends SecretSources {
	/** The ports of Harper's operations API, which the tool must never reach. */
	operationsPorts?: Iterable<number>;
	resolve?: Resolve;
	audit?: Audit;
}

const MAX_NAMED_READS = 10;

/** What the approver reads beside the call's arguments. */
function question({ method, url }: FetchArguments, { objections }: Ask, { conversation }: ToolContext): string {
	const settings = objections.map(({ rule }) => `agent.httpFetch.${rule}`).join(', ');
	const asked = `${method} to ${url.origin} needs approval (${settings})`;
	if (!objections.some(({ reason }) => reason === 'confidential_data')) return asked;
	const read = conversation ? listSome(conversation.read, MAX_NAMED_READS) : 'what its caller has read';
	return `${asked}: confidential_data. Any part of its arguments may carry what the model had read: ${read}`;
}

export function httpFetchToolOn(engine: Engine, audit?: Audit): HttpFetchTool {
	const { policy, exit } = engine;
	const mayAsk = policy.approve.size > 0 || policy.rules.all.length > 0 || policy.dataGuard !== undefined;

	/** Undefined for a call that sends nothing: a later page, or one whose arguments the handler will refuse. */
	function requestOf(args: unknown, ctx: ToolContext): FetchArguments | undefined {
		try {
			const request = parseArguments(policy, args, ctx);
			return engine.pages.isLaterPage(ctx.sessionId, request) ? undefined : request;
		} catch (error) {
			if (error instanceof HttpFetchError) return undefined;
			throw error;
		}
	}

	async function hold(args: unknown, ctx: ToolContext = {}): Promise<Hold | undefined> {
		const request = mayAsk ? requestOf(args, ctx) : undefined;
		const ask = request && (await engine.askFor(request, { ...ctx, approved: false }));
		if (!ask) return undefined;
		const { method, url, target, body } = request;
		const headers = ownHeaders(request, credentialsFor(policy.credentials, target));
		return {
			reason: exit.text(question(request, ask, ctx)),
			objections: ask.objections.map(({ rule }) => rule),
			request: exit.data({ method, url: wireKey(url), headers, ...(body !== undefined && { body }) }),
			...(policy.dataGuard?.action === 'approve' && { host: hostAndPort(target) }),
		};
	}

	async function declined(args: unknown, ctx: ToolContext, why: string): Promise<void> {
		if (!audit) return;
		const [request, call] = [requestOf(args, ctx), startCall(policy, ctx)];
		const verdict = request && engine.judgeUrl(request, call);
		const rule = verdict?.outcome === 'ask' ? verdict.rule : 'approve';
		await new Recorder(exit, audit(ctx), { args, ctx, call, policy }).write({ decision: 'refused', reason: why, rule });
	}

	function hostOf(args: unknown, ctx: ToolContext): string | undefined {
		const request = policy.dataGuard?.action === 'approve' ? requestOf(args, ctx) : undefined;
		return request && hostAndPort(request.target);
	}

	return {
		def: httpFetchDefinition(policy, false),
		modelDef: httpFetchDefinition(policy, true),
		sideDef: sideDefinition(policy),
		policy,
		dataGuard: policy.dataGuard && { hostOf },
		handler: async (args, ctx = {}) => engine.fetch(args, ctx, audit?.(ctx)),
		hold,
		approvalReason: async (args, ctx) => (await hold(args, ctx))?.reason,
		declined,
		explain: (url, method, circumstances) => explain(engine, url, method, circumstances),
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
	{ operationsPorts, resolve, audit, variables, lenient }: HttpFetchToolOptions = {}
): HttpFetchTool | undefined {
	const resolved = resolveHttpFetchConfig(config, { variables, lenient });
	if (resolved === false) return undefined;
	return httpFetchToolOn(createEngine(resolved, { operationsPorts, resolve, variables, lenient }), audit);
}
