import { isDeepStrictEqual } from 'node:util';
import { showValue } from '../../utility/config/configError.ts';
import { closestName } from '../../utility/config/spelling.ts';
import type { Variables } from '../../utility/config/variables.ts';
import { shorten } from '../../utility/text.ts';
import type { ConfigSource } from './merge.ts';
import { castValue, FLAT_NAMES, guardedKey, parseJson, pathOf } from './params.ts';

export type FlatKind = 'variable' | 'flag' | 'set_configuration';

/** Harper's `restart` drops the flags and keeps the environment, so they travel in this variable. */
export const CARRIED_FLAGS = 'HARPER_AGENT_CARRIED_FLAGS';

function spelled(kind: FlatKind, name: string): string {
	if (kind === 'set_configuration') return name;
	return kind === 'flag' ? `--${name.toUpperCase()}` : name.toUpperCase();
}

/** A source whose settings have flat names, such as `agent_httpFetch_allow`. */
export function flatSource(kind: FlatKind, entries: readonly (readonly [string, unknown])[]): ConfigSource {
	const { assignments, problems }: ConfigSource = { assignments: [], problems: [] };
	for (const [name, given] of entries) {
		// What follows a space or a colon was meant as the value, and may be a secret.
		const source = `${kind} ${shorten(name.replace(/(?<=\w[ :]).+/s, '…'), 100)}`;
		const path = pathOf(kind === 'flag' && name.startsWith('--') ? name.slice(2) : name);
		if (!path || (kind === 'flag' && !name.startsWith('--'))) {
			const closest = closestName(name, FLAT_NAMES);
			const breaks = guardedKey(name);
			const advice = closest ? `did you mean ${spelled(kind, closest)}?` : 'see the configuration reference';
			// Other programs have variables that start with AGENT_ too.
			if (closest || breaks || kind !== 'variable') {
				problems.push({ message: `${source} (${showValue(given, name)}) is not a setting; ${advice}`, breaks });
			}
			continue;
		}
		const value = castValue(path, given);
		const earlier = assignments.find((other) => isDeepStrictEqual(other.path, path));
		if (value === undefined) problems.push({ message: `${source} has no value`, breaks: path[0] });
		else if (!earlier) assignments.push({ path, value, kind, source });
		else if (!isDeepStrictEqual(earlier.value, value)) {
			problems.push({ message: `${earlier.source} and ${source} give different values`, breaks: path[0] });
		}
	}
	return { assignments, problems };
}

export function variableSource(variables: Variables): ConfigSource {
	const ours = Object.entries(variables).filter(([name, value]) => /^\s*agent/i.test(name) && value !== undefined);
	return flatSource('variable', ours);
}

/** The agent's flags among a command's arguments, each as `--NAME=VALUE`, or as `--NAME` when it has no value. */
function agentFlags(argv: readonly string[]): string[] {
	return argv.flatMap((argument, index) => {
		const name = argument.split('=')[0]!;
		const ours = /^-+(?:no-)?agent/i.test(name) || (/^agent\w*=/i.test(argument) && guardedKey(name));
		// Harper's own keys of any component.
		if (!ours || /^--agent_(?:package|port)$/i.test(name)) return [];
		const next = argv[index + 1];
		return name !== argument || next === undefined || next.startsWith('--') ? argument : `${argument}=${next}`;
	});
}

/** This process's flags, or else those of the process that it is a restart of. */
export function flagsInForce(argv: readonly string[], variables: Variables): string[] {
	const own = agentFlags(argv);
	const carried = parseJson(variables[CARRIED_FLAGS] ?? '[]');
	return own.length === 0 && Array.isArray(carried) ? carried.map(String) : own;
}

export function flagSource(flags: readonly string[]): ConfigSource {
	const entries = flags.map((flag) => {
		const [name = '', ...value] = flag.split('=');
		// `--no-NAME` is no flag of ours, and must still be known for what it aims at.
		return [name.replace(/^--no-/i, '-'), value.length > 0 ? value.join('=') : undefined] as const;
	});
	return flatSource('flag', entries);
}
