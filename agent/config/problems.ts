import type { ConfigPath } from '../../utility/config/configError.ts';
import { oneLine } from '../../utility/text.ts';

export const CONFIG_FILE = 'the config file';

/** Something that the operator must be told about a setting. */
export interface Problem {
	message: string;
	/** For an error, the key under `agent` that it makes unusable. A warning has none. */
	breaks?: string;
	/** The route that it came by. */
	source?: string;
	/** From the root of the config file. */
	path?: ConfigPath;
	line?: number;
}

/** An error that removes `http_fetch`, because the operator may have meant to limit it. */
export function policyFault(message: string, source: string, path?: ConfigPath): Problem {
	return { message, breaks: 'httpFetch', source, path };
}

export function describeProblem({ message, source, line }: Problem): string {
	const where = line === undefined ? source : `${source}, line ${line}`;
	return oneLine(where ? `${message} (from ${where})` : message);
}
