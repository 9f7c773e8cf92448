import type { Policy } from '../utility/gate/policy/policy.ts';
import { maskConfig, maskNotify, maskProxy } from '../utility/gate/secrets/masking.ts';
import { BROWSE } from '../utility/hdbTerms.ts';
import { messageOf } from '../utility/values.ts';
import { PACKAGE_NAME, VERSION } from '../utility/version.ts';
import { isBroken, policySource, type AgentConfig } from './config/agentConfig.ts';
import { withAgentDefaults } from './config/agentDefaults.ts';
import { bootConfig, type BootInputs } from './config/bootConfig.ts';
import { localPorts } from './config/operationsApi.ts';
import { operationGlobs } from './config/otherBlocks.ts';
import { defaultsSummary, policySummary } from './config/policyReport.ts';
import { describeProblem } from './config/problems.ts';
import type { AgentSettings } from './config/settings.ts';
import { FetchLog } from './operations/fetchLog.ts';
import type { Host } from './host.ts';
import { LiveAgent } from './conversation/liveAgent.ts';
import { announceModel, modelsOf } from './model/models.ts';
import { startNotices } from './notify/notices.ts';
import type { Stop } from './operations/replies.ts';
import { startOperations } from './operations/start.ts';
import { describeStop } from './operations/stop/emergencyStop.ts';
import { browseTool } from './tasks/browse/browseTool.ts';
import { forAgent } from './tools/forAgent.ts';
import { buildHttpFetchTool, type HttpFetchTool } from './tools/httpFetchTool.ts';
import { secretMask } from './tools/maskSecrets.ts';
import { guardedRegistryTools } from './tools/tableGuard.ts';
import { loadToolModules } from './tools/toolModules.ts';
import type { AgentTool } from './tools/tool.ts';

function registryTools(host: Host, config: AgentConfig, inputs: BootInputs, policy?: Policy): AgentTool[] {
	try {
		// The default user may be allowed more than the one that was meant.
		if (isBroken(config, 'user')) throw new Error('agent.user is malformed');
		const mask = secretMask(inputs.root, inputs.variables, policy?.secrets.scrubber);
		return guardedRegistryTools({ host, globs: operationGlobs(inputs), user: config.settings.user, mask }, policy);
	} catch (error) {
		host.log.error(`none of Harper's operations is offered to the model: ${messageOf(error)}`);
		return [];
	}
}

function bootLine({ settings, tools }: LiveAgent, config: AgentConfig, stop?: Stop): string {
	const until = stop ? `until it is resumed, as it was ${describeStop(stop)}` : 'while agent.enabled is false';
	const state = settings.enabled ? '' : `; it takes no prompt ${until}`;
	const policy = `(http_fetch: ${policySummary(config.httpFetch)}), policy set by ${policySource(config)}${defaultsSummary(config.httpFetch)}`;
	return `Agent initialized with ${tools.length} tools ${policy}${state}; ${PACKAGE_NAME} version ${VERSION}`;
}

export interface StartedAgent {
	/** As they were at boot. */
	settings: AgentSettings;
	httpFetchTool: HttpFetchTool | undefined;
	/** Logs a problem that arose after boot, and adds it to those in `get_agent_config`. */
	report(this: void, problem: string): void;
	/** Ends all work until the next boot. */
	disable(this: void, by: string): Promise<void>;
}

/** Resolves the config, offers the operations, and gives the one `http_fetch`. It runs once in a process. */
export async function startAgent(host: Host, inputs: BootInputs): Promise<StartedAgent> {
	const { log } = host;
	const config = bootConfig(inputs);
	for (const problem of config.problems) log[problem.breaks ? 'error' : 'warn'](describeProblem(problem));

	const { settings, httpFetch, operationsPorts } = config;
	const fetchLog = new FetchLog(host, settings.fetchLogDays);
	const built = buildHttpFetchTool(withAgentDefaults(httpFetch), {
		operationsPorts,
		variables: inputs.variables,
		audit: fetchLog.audit,
	});
	for (const port of localPorts(inputs.root, inputs.variables)) built?.addLocalPort(port);
	const httpFetchTool = built && forAgent(built);
	const policy = httpFetchTool?.policy;
	const browse = httpFetchTool?.policy.browse ? [browseTool(httpFetchTool)] : [];
	const extraTools = await loadToolModules(
		settings.toolModules,
		String(inputs.root.rootPath),
		log,
		policy?.browse ? [BROWSE] : []
	);
	const tools = {
		httpFetchTool,
		registryTools: [...browse, ...registryTools(host, config, inputs, policy)],
		extraTools,
	};
	const agent = new LiveAgent(settings, tools, modelsOf(inputs, config));

	const bootReport = {
		version: VERSION,
		modelProxy: settings.modelProxy && maskProxy(settings.modelProxy),
		...(settings.notify && { notify: maskNotify(settings.notify) }),
		httpFetch: maskConfig(httpFetch),
		httpFetchSource: policySource(config),
		jobs: [...config.jobs.keys()],
		problems: config.problems.map(describeProblem),
	};
	const notices = startNotices(host, settings.notify, inputs.variables);
	const stop = await startOperations({ host, agent, fetchLog, httpFetchTool, bootReport, notices, jobs: config.jobs });
	announceModel(log, inputs, config);
	log.notify(bootLine(agent, config, stop.current));
	function report(problem: string): void {
		log.error(problem);
		if (!bootReport.problems.includes(problem)) bootReport.problems.push(problem);
	}
	return { settings, httpFetchTool, report, disable: (by) => stop.disable(by) };
}
