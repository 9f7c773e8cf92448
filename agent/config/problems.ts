import type { ConfigPath } from '../../utility/config/configError.ts';
import { oneLine } from '../../utility/text.ts';

export const CONFIG_FILE = 'the config file';

/** Where a value came from. */
export interface Origin {
	/** `json` and `defaults` are Harper's variables that hold a whole config. */
	kind: 'file' | 'json' | 'defaults' | 'variable' | 'flag' | 'set_configuration';
	/** As the operator is told of it. */
	source: string;
}

export const FROM_FILE: Origin = { kind: 'file', source: CONFIG_FILE };

/** Something that the operator must be told about a setting. */
export interface Problem {
	message: string;
	/** For an error, the key under `agent` that it makes unusable. A warning has none. */
	breaks?: string;
	/** For a mistyped name or a text that cannot be parsed, the keys that it may stand for, which are unusable too. */
	meant?: readonly (string | undefined)[];
	source?: string;
	/** From the root of the config file, for a problem that lies there. */
	path?: ConfigPath;
	line?: number;
}

export function placeOf({ kind, source }: Origin, path?: ConfigPath): Pick<Problem, 'source' | 'path'> {
	return { source, path: kind === 'file' ? path : undefined };
}

/** An error that removes `http_fetch`, because the operator may have meant to limit it. */
export function policyFault(message: string, origin: Origin, path?: ConfigPath): Problem {
	return { message, breaks: 'httpFetch', ...placeOf(origin, path) };
}

export function describeProblem({ message, source, line }: Problem): string {
	const where = line === undefined ? source : `${source}, line ${line}`;
	return oneLine(where ? `${message} (from ${where})` : message);
}
