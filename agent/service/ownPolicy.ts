import type { HttpFetchOptions } from '../../utility/config/options.ts';
import type { Variables } from '../../utility/config/variables.ts';
import { isRecord } from '../../utility/values.ts';
import { isBroken } from '../config/agentConfig.ts';
import { assembleConfig, type AssembledConfig } from '../config/assemble.ts';
import type { ConfigFile } from '../config/configFile.ts';
import { originsOf } from '../config/merge.ts';
import { JSON_VARIABLES } from '../config/params.ts';
import { describeProblem, type Problem } from '../config/problems.ts';
import type { AgentSettings } from '../config/settings.ts';

export interface OwnPolicyInputs {
	base: HttpFetchOptions;
	variables: Variables;
	file?: ConfigFile;
	/** The settings beside the policy that have an effect. */
	uses?: readonly (keyof AgentSettings)[];
}

export interface OwnPolicy extends Pick<AssembledConfig, 'httpFetch' | 'settings' | 'operationsPorts'> {
	/** Any of these stops the start. */
	errors: string[];
	warnings: string[];
}

/** The policy of a server that runs without Harper: the file and then the variables, laid over its base. */
export function ownPolicy({ base, variables, file, uses = [] }: OwnPolicyInputs): OwnPolicy {
	const harpers = JSON_VARIABLES.filter((name) => variables[name]);
	const ours = { ...variables, ...Object.fromEntries(harpers.map((name) => [name, undefined])) };
	const config = assembleConfig({ file, variables: ours, base });
	const { httpFetch, settings, operationsPorts, problems, winners } = config;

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
		...[...unused.map(({ source }) => source), ...harpers].map((source) => `${source} has no effect without Harper`),
	];
	return { httpFetch, settings, operationsPorts, errors, warnings };
}
