import type { HttpFetchConfig, HttpFetchOptions } from '../../utility/config/options.ts';
import type { Variables } from '../../utility/config/variables.ts';
import { compilePolicy } from '../../utility/policy/policy.ts';
import { policyWarnings, reachesLoopback } from '../../utility/policy/warnings.ts';
import { holdsLiteralSecret } from '../../utility/secrets/masking.ts';
import { listSome } from '../../utility/text.ts';
import { valueAt } from '../../utility/values.ts';
import { isBroken, type AgentConfig } from './agentConfig.ts';
import { originsOf } from './merge.ts';
import { operationsPorts } from './operationsApi.ts';
import { offersOperations } from './otherBlocks.ts';
import type { Problem } from './problems.ts';
import { PROXY_URLS, withoutLogin } from './proxyUrls.ts';
import { writtenByHarper } from './treeSources.ts';

const MAX_LISTED = 20;

/** The policy's state in the words of the boot line. */
export function policySummary(httpFetch: HttpFetchConfig): string {
	if (typeof httpFetch === 'boolean') return httpFetch ? 'enabled' : 'disabled';
	const { allow, reportOnly, dataGuard } = httpFetch;
	const reach = allow ? `allow-list ${listSome(allow, MAX_LISTED)}` : 'enabled';
	const guard = dataGuard ? `; data guard: ${dataGuard.action ?? 'approve'}` : '';
	return reach + guard + (reportOnly ? '; REPORT-ONLY (reportOnly): allow, rules and dataGuard are NOT enforced' : '');
}

function unusedProxyVariables({ httpFetch, settings }: AgentConfig, variables: Variables): string[] {
	const urls = [valueAt(httpFetch, ['proxy', 'url']), settings.modelProxy?.url];
	const names = Object.keys(variables).filter((name) => /^https?_proxy$/i.test(name) && variables[name]);
	if (names.length === 0 || urls[0] !== undefined) return [];
	const unused = `${names.join(' and ')} will not be used`;
	const advice = `set agent.httpFetch.proxy.url to '\${${names[0]}}' to use it`;
	if (urls[1] === undefined) return [`connections are direct: ${unused}; ${advice}`];
	return httpFetch === false ? [] : [`http_fetch connects directly: ${unused} for it; ${advice}`];
}

function directModelCalls(config: AgentConfig, variables: Variables): string[] {
	const { httpFetch, settings } = config;
	const proxied = Object.entries(variables).some(([name, value]) => /^https?_proxy$/i.test(name) && value);
	if (!proxied || !valueAt(httpFetch, ['proxy']) || settings.modelProxy || isBroken(config, 'modelProxy')) return [];
	return ['model calls are direct: they use neither a proxy variable nor agent.httpFetch.proxy, only agent.modelProxy'];
}

function writtenSecrets(config: AgentConfig, { credentials }: HttpFetchOptions, variables: Variables): string[] {
	const copied = new Set(writtenByHarper(variables).map(({ source }) => source));
	const paths = [
		...(credentials?.some(holdsLiteralSecret) ? [['httpFetch', 'credentials']] : []),
		...PROXY_URLS.filter((path) => withoutLogin(valueAt(config.block, path)) !== undefined),
	];
	return paths
		.filter((path) => originsOf(config, path).some(({ kind, source }) => kind === 'file' || copied.has(source)))
		.map(
			(path) =>
				`agent.${path.join('.')} holds a secret that Harper shows in get_configuration and copies into harper-application-lock.json; write \${VARIABLE} in its place`
		);
}

function weakenedChecks({ reportOnly, proxy, dataGuard }: HttpFetchOptions): string[] {
	const messages: string[] = [];
	if (reportOnly) {
		messages.push(
			'REPORT-ONLY: agent.httpFetch.reportOnly is on, so a request that allow, rules or dataGuard would refuse is recorded and SENT'
		);
	}
	if (proxy?.resolve === 'proxy') {
		const guard = '. For dataGuard, what is fetched that way is confidential unless its host is in dataGuard.public';
		messages.push(
			`agent.httpFetch.proxy has resolve: proxy, so the address behind a name is never checked here, and the proxy itself must refuse metadata addresses and private ranges${dataGuard ? guard : ''}`
		);
	}
	return messages;
}

/** Where a valid policy will not do what its author may think. `root` is Harper's config, where there is a Harper. */
export function policyCautions(
	config: AgentConfig,
	root: Record<string, unknown> | undefined,
	variables: Variables
): Problem[] {
	const { httpFetch } = config;
	const options = typeof httpFetch === 'boolean' ? {} : httpFetch;
	const messages = [...weakenedChecks(options), ...unusedProxyVariables(config, variables)];
	if (root) messages.push(...directModelCalls(config, variables), ...writtenSecrets(config, options, variables));
	if (httpFetch === false) return messages.map((message) => ({ message }));

	const policy = compilePolicy(httpFetch, { operationsPorts: operationsPorts(root, variables) });
	messages.push(...policyWarnings(policy));
	if (valueAt(root, ['authentication', 'authorizeLocal']) === true && reachesLoopback(policy)) {
		messages.push(
			'agent.httpFetch reaches loopback while authentication.authorizeLocal is true, so what the agent sends to this Harper runs as a super user'
		);
	}
	const open = !options.allow || options.reportOnly;
	if (root && open && !options.dataGuard && !isBroken(config, 'user') && offersOperations({ root, variables })) {
		messages.push(
			"the agent can read Harper's data and send it to any host; set agent.httpFetch.dataGuard, or list the hosts in allow"
		);
	}
	return messages.map((message) => ({ message }));
}
