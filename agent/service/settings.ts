import type { HttpFetchConfig, HttpFetchOptions } from '../../utility/config/options.ts';
import { showValue } from '../../utility/config/configError.ts';
import { isLoopback } from '../../utility/policy/target.ts';
import { parseAddress } from '../../utility/policy/addresses.ts';
import { isRecord } from '../../utility/values.ts';
import { validateConfig, type AgentConfig } from '../config/agentConfig.ts';
import { variableRoute, type Variables } from '../config/flatSources.ts';
import { mergeRoutes } from '../config/merge.ts';
import { JSON_VARIABLES } from '../config/params.ts';
import { policyCautions } from '../config/policyReport.ts';
import { describeProblem } from '../config/problems.ts';

const BASE_POLICY: HttpFetchOptions = { publicOnly: true, strictRedirects: true, maxRedirects: 3, timeoutMs: 30_000 };
const DEFAULT_PORT = '8080';

export interface ServiceSettings {
	httpFetch: HttpFetchConfig;
	/** Absent for every interface. */
	host: string | undefined;
	port: number;
	token: string | undefined;
	/** Any of these stops the boot. */
	errors: string[];
	warnings: string[];
}

/** Even a whole object is laid over the base, so that naming one key does not lift `publicOnly`. */
function resolvePolicy(variables: Variables): AgentConfig {
	const { assignments, problems } = variableRoute(variables);
	const ours = assignments.filter(({ path }) => path[0] === 'httpFetch');
	const unused = [
		...assignments.filter((assignment) => !ours.includes(assignment)).map(({ source }) => source),
		...JSON_VARIABLES.filter((name) => variables[name]),
	];
	problems.push(...unused.map((source) => ({ message: `${source} has no effect on the service` })));
	const merged = mergeRoutes([{ assignments: ours, problems }]);
	const { httpFetch: given = true } = merged.block;
	if (given === true || isRecord(given)) merged.block.httpFetch = { ...BASE_POLICY, ...(isRecord(given) && given) };
	return validateConfig(merged);
}

function portFault(port: string): string | undefined {
	if (/^\d+$/.test(port) && Number(port) <= 65_535) return undefined;
	return `PORT must be a whole number from 0 to 65535; got ${showValue(port)}`;
}

function accessFault(token: string | undefined, host: string | undefined, variables: Variables): string | undefined {
	if (token !== undefined) {
		return /^[!-~]+$/.test(token) ? undefined : 'WEBFETCH_TOOL_TOKEN must be printable ASCII without spaces';
	}
	if (variables.NODE_ENV === 'production') return 'WEBFETCH_TOOL_TOKEN must be set when NODE_ENV is production';
	if (host === undefined) return undefined;
	const address = parseAddress(host);
	if (address && isLoopback(address)) return undefined;
	return `without WEBFETCH_TOOL_TOKEN, --host must be a loopback address such as 127.0.0.1; got ${showValue(host)}`;
}

/** What the service runs with. It does no I/O. */
export function resolveServiceSettings(variables: Variables, host?: string): ServiceSettings {
	const config = resolvePolicy(variables);
	const problems = [...config.problems, ...policyCautions(config, undefined, variables)];
	const token = variables.WEBFETCH_TOOL_TOKEN?.trim() || undefined;
	const port = variables.PORT?.trim() || DEFAULT_PORT;
	return {
		httpFetch: config.httpFetch,
		host: host ?? (token === undefined ? '127.0.0.1' : undefined),
		port: Number(port),
		token,
		errors: [
			...problems.filter(({ breaks }) => breaks === 'httpFetch').map(describeProblem),
			...[portFault(port), accessFault(token, host, variables)].filter((fault) => fault !== undefined),
		],
		warnings: problems.filter(({ breaks }) => breaks !== 'httpFetch').map(describeProblem),
	};
}
