import { holdsLiteralSecret } from '../../utility/policy/credentials.ts';
import type { HttpFetchConfig } from '../../utility/config/options.ts';
import { compilePolicy } from '../../utility/policy/policy.ts';
import { policyWarnings, reachesLoopback } from '../../utility/policy/warnings.ts';
import { listSome } from '../../utility/text.ts';
import { valueAt } from '../../utility/values.ts';
import type { AgentConfig } from './agentConfig.ts';
import type { Variables } from './flatSources.ts';
import { operationsPorts } from './operationsApi.ts';
import { CONFIG_FILE, type Problem } from './problems.ts';

const MAX_LISTED = 20;
/** Harper copies the two JSON variables into the file. */
const ROUTES_INTO_FILE = [CONFIG_FILE, 'HARPER_SET_CONFIG', 'HARPER_DEFAULT_CONFIG'];

/** The policy's state in the words of the boot line. */
export function policySummary(httpFetch: HttpFetchConfig): string {
	if (httpFetch === false) return 'disabled';
	return httpFetch === true || !httpFetch.allow ? 'enabled' : `allow-list ${listSome(httpFetch.allow, MAX_LISTED)}`;
}

/** Where a valid policy will not do what its author may think. `root` is Harper's config, where there is a Harper. */
export function policyCautions(config: AgentConfig, root: unknown, variables: Variables): Problem[] {
	const { httpFetch, sources } = config;
	const proxies = Object.keys(variables).filter((name) => /^https?_proxy$/i.test(name) && variables[name]);
	const messages = proxies.length > 0 ? [`connections are direct: ${proxies.join(' and ')} will not be used`] : [];
	if (httpFetch === false) return messages.map((message) => ({ message }));

	const policy = compilePolicy(httpFetch, { operationsPorts: operationsPorts(root, variables) });
	messages.push(...policyWarnings(policy));
	if (valueAt(root, ['authentication', 'authorizeLocal']) === true && reachesLoopback(policy)) {
		messages.push(
			'agent.httpFetch reaches loopback while authentication.authorizeLocal is true, so what the agent sends to this Harper runs as a super user'
		);
	}
	const inFile = ROUTES_INTO_FILE.includes(sources.get('httpFetch.credentials') ?? '');
	if (inFile && httpFetch !== true && httpFetch.credentials?.some(holdsLiteralSecret)) {
		messages.push(
			'agent.httpFetch.credentials holds a secret that Harper shows in get_configuration and copies into harper-application-lock.json; write ${VARIABLE} in its place'
		);
	}
	return messages.map((message) => ({ message }));
}
