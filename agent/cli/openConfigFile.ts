import { resolve } from 'node:path';
import { codeOf, messageOf } from '../../utility/values.ts';
import { findConfigFile, readConfigFile, type ConfigFile } from '../config/configFile.ts';
import type { Variables } from '../../utility/config/variables.ts';
import { UsageError } from './exit.ts';

export const NO_CONFIG = 'found no Harper config; give its path with --config, its folder in ROOTPATH';

const CAUSES: Record<string, string> = {
	ENOENT: 'there is no such file',
	EISDIR: 'it is a folder',
	EACCES: 'permission denied',
};

/** The named file, or else the one that Harper would use. Undefined where nothing points to one. */
export function openConfigFile(named: string | undefined, variables: Variables): ConfigFile | undefined {
	const path = named ?? findConfigFile(variables);
	if (path === undefined) {
		const { ROOTPATH } = variables;
		if (ROOTPATH) throw new UsageError(`ROOTPATH is ${ROOTPATH}, which holds no Harper config file`);
		return undefined;
	}
	try {
		return readConfigFile(resolve(path));
	} catch (error) {
		throw new UsageError(`cannot read the config file ${path}: ${CAUSES[codeOf(error) ?? ''] ?? messageOf(error)}`);
	}
}
