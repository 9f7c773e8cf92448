import type { DataGuardOptions, HttpFetchConfig, HttpFetchOptions } from '../../utility/config/options.ts';
import { DEFINITIONS } from '../../utility/config/schema.ts';
import type { Variables } from '../../utility/config/variables.ts';
import { compilePolicy } from '../../utility/gate/policy/policy.ts';
import { policyWarnings, reachesLoopback } from '../../utility/gate/policy/warnings.ts';
import { holdsLiteralSecret } from '../../utility/gate/secrets/masking.ts';
import { listSome } from '../../utility/text.ts';
import { valueAt } from '../../utility/values.ts';
import { isBroken, type AgentConfig } from './agentConfig.ts';
import { DEFAULT_GUARD } from './agentDefaults.ts';
import { originsOf } from './merge.ts';
import { offersOperations } from './otherBlocks.ts';
import type { Problem } from './problems.ts';
import { PROXY_URLS, withoutLogin } from './proxyUrls.ts';
import { writtenByHarper } from './treeSources.ts';

const MAX_LISTED = 20;
const GUARD_OFF = '; data guard: OFF (dataGuard: false)';
const NOTIFY_SECRETS = [
	['notify', 'url'],
	['notify', 'secret'],
];

interface Environment {
	/** Harper's config, where there is a Harper. */
	root: Record<string, unknown> | undefined;
	variables: Variables;
	operationsPorts: number[];
	/** False where the tool runs without a model and without Harper's operations. */
	hasAgent: boolean;
}

function guardSummary(guard: DataGuardOptions): string {
	const { action = 'approve', publicTables = [], publicSchema, storedUrls = [] } = guard;
	const { maxStoredUrls = DEFINITIONS.dataGuard.properties.maxStoredUrls.default } = guard;
	return [
		`; data guard: ${action}`,
		publicTables.length > 0 && `public tables ${listSome(publicTables, MAX_LISTED)}`,
		publicSchema && 'public schema',
		storedUrls.length > 0 && `up to ${maxStoredUrls} stored URLs from ${listSome(storedUrls, MAX_LISTED)}`,
	]
		.filter(Boolean)
		.join('; ');
}

function browseSummary(browse: HttpFetchOptions['browse']): string {
	if (!browse) return '';
	const { properties } = DEFINITIONS.browse;
	const { maxUrls = properties.maxUrls.default, maxCalls = properties.maxCalls.default } =
		browse === true ? {} : browse;
	return `; browse: ${maxUrls} URLs a call, ${maxCalls} requests each`;
}

/** What a sound policy costs, for `check` to say. It is no warning, since no setting would take it away. */
export function policyNotes(httpFetch: HttpFetchConfig): string[] {
	const guard = typeof httpFetch === 'boolean' ? undefined : httpFetch.dataGuard;
	if (typeof guard !== 'object' || !guard.storedUrls?.length) return [];
	return [
		`agent.httpFetch.dataGuard.storedUrls: by choosing one of N stored URLs, a hostile model can leak up to log2 N bits a request. Outsiders must not be able to write ${listSome(guard.storedUrls, MAX_LISTED)}, or they could plant URLs that spell out your data`,
	];
}

/** The policy's state in the words of the boot line. */
export function policySummary(httpFetch: HttpFetchConfig): string {
	if (typeof httpFetch === 'boolean') return httpFetch ? 'enabled' : 'disabled';
	const { allow, reportOnly, dataGuard, browse } = httpFetch;
	const reach = allow ? `allow-list ${listSome(allow, MAX_LISTED)}` : 'enabled';
	const guard = typeof dataGuard === 'object' ? guardSummary(dataGuard) : dataGuard === false ? GUARD_OFF : '';
	return (
		reach +
		browseSummary(browse) +
		guard +
		(reportOnly ? '; REPORT-ONLY (reportOnly): allow, rules and dataGuard are NOT enforced' : '')
	);
}

/** What the agent adds to a policy that does not say. */
export function defaultsSummary(httpFetch: HttpFetchConfig): string {
	if (httpFetch === false) return '';
	const { dataGuard = true, browse } = httpFetch === true ? {} : httpFetch;
	const guard =
		dataGuard === true ? `; by default, data guard: approve, sendTo ${DEFAULT_GUARD.sendTo!.join(', ')}` : '';
	return guard + (browse === undefined ? '; by default, browse: on' : '');
}

function unusedProxyVariables(config: AgentConfig, { variables, hasAgent }: Environment): string[] {
	const { httpFetch, settings } = config;
	const names = Object.keys(variables).filter((name) => /^https?_proxy$/i.test(name) && variables[name]);
	const toolIsDirect = httpFetch !== false && !valueAt(httpFetch, ['proxy']);
	const modelIsDirect = hasAgent && !settings.modelProxy && !isBroken(config, 'modelProxy');
	const keys = [...(toolIsDirect ? ['httpFetch.proxy'] : []), ...(modelIsDirect ? ['modelProxy'] : [])];
	if (names.length === 0 || keys.length === 0) return [];
	const some = modelIsDirect ? 'model calls' : 'connections of http_fetch';
	const direct = toolIsDirect && modelIsDirect === hasAgent ? 'connections' : some;
	const advice = `set ${keys.map((key) => `agent.${key}.url`).join(' and ')} to '\${${names[0]}}'`;
	return [`${direct} are direct: ${names.join(' and ')} will not be used for them, unless you ${advice}`];
}

function isWrittenOut(secret: unknown): boolean {
	return typeof secret === 'string' && !secret.includes('${');
}

function writtenSecrets(config: AgentConfig, { credentials }: HttpFetchOptions, variables: Variables): string[] {
	const copied = new Set(writtenByHarper(variables).map(({ source }) => source));
	const paths = [
		...(credentials?.some(holdsLiteralSecret) ? [['httpFetch', 'credentials']] : []),
		...NOTIFY_SECRETS.filter((path) => isWrittenOut(valueAt(config.settings, path))),
		...Object.keys(config.block.models ?? {})
			.map((name) => ['models', name, 'apiKey'])
			.filter((path) => isWrittenOut(valueAt(config.block, path))),
		...PROXY_URLS.filter((path) => withoutLogin(valueAt(config.block, path)) !== undefined),
	];
	return paths
		.filter((path) => originsOf(config, path).some(({ kind, source }) => kind === 'file' || copied.has(source)))
		.map(
			(path) =>
				`agent.${path.join('.')} holds a secret that Harper shows in get_configuration and copies into harper-application-lock.json; write \${VARIABLE} in its place`
		);
}

function weakenedChecks({ reportOnly, proxy, dataGuard }: HttpFetchOptions, hasAgent: boolean): string[] {
	const messages: string[] = [];
	if (reportOnly) {
		messages.push(
			'REPORT-ONLY: agent.httpFetch.reportOnly is on, so a request that allow, rules or dataGuard would refuse is recorded and SENT'
		);
	}
	if (proxy?.resolve === 'proxy') {
		const guard = '. For dataGuard, what is fetched that way is confidential unless its host is in dataGuard.public';
		messages.push(
			`agent.httpFetch.proxy has resolve: proxy, so the address behind a name is never checked here, and the proxy itself must refuse metadata addresses and private ranges${(dataGuard ?? hasAgent) ? guard : ''}`
		);
	}
	return messages;
}

function accessWarnings({ settings: { user, prompters } }: AgentConfig): string[] {
	if (user === undefined || prompters.length === 0) return [];
	return [
		`agent.user lends the rights of ${user} to agent.prompters (${listSome(prompters, MAX_LISTED)}), so through the agent they can reach what their own role cannot; remove agent.user to run tools with each prompter's own rights`,
	];
}

/** Where a valid policy will not do what its author may think. */
export function configWarnings(config: AgentConfig, environment: Environment): Problem[] {
	const { root, variables, operationsPorts, hasAgent } = environment;
	const { httpFetch } = config;
	const options = typeof httpFetch === 'boolean' ? {} : httpFetch;
	const messages = [...weakenedChecks(options, hasAgent), ...unusedProxyVariables(config, environment)];
	if (root) messages.push(...writtenSecrets(config, options, variables));
	const readsData = root && hasAgent && !isBroken(config, 'user') && offersOperations({ root, variables });
	if (readsData) messages.push(...accessWarnings(config));
	if (httpFetch === false) return messages.map((message) => ({ message }));

	const policy = compilePolicy(httpFetch, { operationsPorts, variables, lenient: true });
	messages.push(...policyWarnings(policy));
	if (valueAt(root, ['authentication', 'authorizeLocal']) === true && reachesLoopback(policy)) {
		messages.push(
			"agent.httpFetch reaches loopback while authentication.authorizeLocal is true, so in a super user's run, what the agent sends to this Harper runs as a super user"
		);
	}
	if (readsData && options.dataGuard === false) {
		const hosts = options.allow && !options.reportOnly ? 'the hosts in allow' : 'any host';
		messages.push(`agent.httpFetch.dataGuard is false, so the agent can read Harper's data and send it to ${hosts}`);
	}
	return messages.map((message) => ({ message }));
}
