import type { HttpFetchConfig } from '../../utility/config/options.ts';
import { createEngine, type Engine } from '../../utility/fetch/engine.ts';
import { explain, type Scenario, type Explanation } from '../../utility/fetch/explain.ts';
import { heldRequest } from '../../utility/gate/hold.ts';
import type { Resolve } from '../../utility/gate/net/lookup.ts';
import type { Policy, SecretSources } from '../../utility/gate/policy/policy.ts';
import { resolveHttpFetchConfig } from '../../utility/gate/policy/resolveConfig.ts';
import { Recorder, type WriteRecord } from '../../utility/gate/recorder.ts';
import type { HttpFetchResult } from '../../utility/reading/result.ts';
import type { AgentTool, ToolContext } from './tool.ts';
import type { Hold } from './approval.ts';
import type { ToolDefinition } from '../model/message.ts';
import { httpFetchDefinition, sideDefinition } from './httpFetchDefinition.ts';

export interface HttpFetchTool extends AgentTool {
	modelDef: ToolDefinition;
	/** For a side conversation. */
	sideDef: ToolDefinition;
	readonly policy: Readonly<Policy>;
	/** For a task, whose sources are checked against what it fetched. */
	readonly responses: Pick<Engine, 'cached' | 'forget'>;
	handler(args: unknown, ctx?: ToolContext): Promise<HttpFetchResult>;
	hold(args: unknown, ctx?: ToolContext): Promise<Hold | undefined>;
	/** What this tool's policy says of a URL. It never connects. */
	explain(url: unknown, method?: unknown, scenario?: Scenario): Promise<Explanation>;
	/** For an operations API that has moved. The ports that it had stay refused. */
	addOperationsPort(port: number): void;
	/** For a port on which Harper takes a local request for a super user's. Only a super user's run then reaches it. */
	addLocalPort(port: number): void;
}

/** Called once for each call. */
export type Audit = (ctx: ToolContext) => WriteRecord;

export interface HttpFetchToolOptions extends SecretSources {
	/** The ports of Harper's operations API, which the tool must never reach. */
	operationsPorts?: Iterable<number>;
	resolve?: Resolve;
	audit?: Audit;
}

export function httpFetchToolOn(engine: Engine, audit?: Audit): HttpFetchTool {
	const { gate, policy } = engine;
	const mayAsk = policy.approve.size > 0 || policy.rules.all.length > 0 || policy.dataGuard !== undefined;

	async function hold(args: unknown, ctx: ToolContext = {}): Promise<Hold | undefined> {
		const request = mayAsk ? engine.requestOf(args, ctx) : undefined;
		return request && heldRequest(gate, request, ctx);
	}

	async function declined(args: unknown, ctx: ToolContext, why: string): Promise<void> {
		if (!audit) return;
		const [request, call] = [engine.requestOf(args, ctx), gate.open(ctx)];
		const verdict = request && gate.judgeHop(call, request);
		const rule = verdict && verdict.outcome !== 'allow' ? verdict.rule : 'approve';
		await new Recorder(gate, call, audit(ctx), args).write({ decision: 'refused', reason: why, rule });
	}

	return {
		def: httpFetchDefinition(policy, false),
		modelDef: httpFetchDefinition(policy, true),
		sideDef: sideDefinition(policy),
		policy,
		responses: engine,
		handler: async (args, ctx = {}) => await engine.fetch(args, ctx, audit?.(ctx)),
		hold,
		approvalReason: async (args, ctx) => (await hold(args, ctx))?.reason,
		declined,
		explain: (url, method, scenario) => explain(engine, url, method, scenario),
		addOperationsPort: (port) => void policy.operationsPorts.add(port),
		addLocalPort: (port) => void policy.localPorts.add(port),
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
