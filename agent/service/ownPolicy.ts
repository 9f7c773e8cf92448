import type { HttpFetchConfig, HttpFetchOptions } from '../../utility/config/options.ts';
import type { Variables } from '../../utility/config/variables.ts';
import { isRecord, valueAt } from '../../utility/values.ts';
import { isBroken } from '../config/agentConfig.ts';
import { assembleConfig, type AssembledConfig } from '../config/assemble.ts';
import type { ConfigFile } from '../config/configFile.ts';
import { originsOf, withValueAt } from '../config/merge.ts';
import { JSON_VARIABLES } from '../config/params.ts';
import { describeProblem, type Problem } from '../config/problems.ts';
import type { AgentSettings } from '../config/settings.ts';

/** Keys of the policy that need Harper's conversations or tables. */
const AGENT_ONLY = ['browse', 'dataGuard.publicTables', 'dataGuard.publicSchema', 'dataGuard.storedUrls'];

export interface OwnPolicyInputs {
	base: HttpFetchOptions;
	variables: Variables;
	file?: ConfigFile;
	/** The settings beside the policy that have an effect. */
	uses?: readonly (keyof AgentSettings)[];
}

export interface OwnPolicy extends Pick<AssembledConfig, 'httpFetch' | 'operationsPorts'> {
	/** Those of `uses` that the operator has set. */
	settings: Partial<AgentSettings>;
	/** Any of these stops the start. */
	errors: string[];
	warnings: string[];
}

/** No caller says what it has read, so under the data guard only `sendTo` is free. */
export function guardHoldsAll(httpFetch: HttpFetchConfig): boolean {
	if (typeof httpFetch === 'boolean' || !httpFetch.dataGuard) return false;
	return !httpFetch.reportOnly && (httpFetch.dataGuard === true || !httpFetch.dataGuard.sendTo?.length);
}

export const NOTHING_REACHABLE =
	'agent.httpFetch.dataGuard has no sendTo, and every caller counts as having read something confidential, so no host can be reached';

/** The policy of a server that runs without Harper: the file and then the variables, laid over its base. */
export function ownPolicy({ base, variables, file, uses = [] }: OwnPolicyInputs): OwnPolicy {
	const harpers = JSON_VARIABLES.filter((name) => variables[name]);
	const ours = { ...variables, ...Object.fromEntries(harpers.map((name) => [name, undefined])) };
	const config = assembleConfig({ file, variables: ours, base });
	const { operationsPorts, problems, winners } = config;
	const given = uses.filter((key) => originsOf(config, [key]).length > 0);
	const settings = Object.fromEntries(given.map((key) => [key, config.settings[key]]));
	// The tool's description and its refusals would speak of these.
	const idle = AGENT_ONLY.filter((key) => valueAt(config.httpFetch, key.split('.')));
	const httpFetch = idle.reduce((rest, key) => withValueAt(rest, key.split('.'), undefined), config.httpFetch);

	const used: readonly (string | undefined)[] = ['httpFetch', ...uses];
	const closed = isBroken(config, 'httpFetch');
	const stops = ({ breaks, meant }: Problem): boolean =>
		used.includes(breaks) || (closed && (breaks ?? meant) !== undefined);
	const errors = problems.filter(stops).map(describeProblem);
	// The base must not stand in for a policy that was written in the wrong place.
	if (file && !closed && !isRecord(file.root.agent) && originsOf(config, ['httpFetch']).length === 0) {
		errors.push(`${file.path} has no agent block; the policy goes under agent.httpFetch`);
	}

	const unused = winners.filter(({ kind, path }) => kind === 'variable' && !used.includes(path[0]));
	const warnings = [
		...problems.filter((problem) => !stops(problem)).map(describeProblem),
		...[...unused.map(({ source }) => source), ...harpers, ...idle.map((key) => `agent.httpFetch.${key}`)].map(
			(source) => `${source} has no effect without Harper`
		),
	];
	return { httpFetch, settings, operationsPorts, errors, warnings };
}
