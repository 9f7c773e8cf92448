import type { Variables } from '../../utility/config/variables.ts';
import { valueAt } from '../../utility/values.ts';

export function operationsNetwork(root: unknown, key: 'port' | 'securePort' | 'domainSocket'): unknown {
	return valueAt(root, ['operationsApi', 'network', key]);
}

/** A setting may be a number, `host:port`, or a list of either. */
function portsAt(root: unknown, variables: Variables, block: string[]): number[] {
	const paths = ['port', 'securePort'].map((key) => [...block, key]);
	const settings = paths.flatMap((path) => [valueAt(root, path), variables[path.join('_').toUpperCase()]]);
	const ports = settings.flat().map((setting) => Number(/(?:^|:)(\d+)$/.exec(String(setting).trim())?.[1]));
	return [...new Set(ports.filter((port) => port > 0))];
}

export function operationsPorts(root: unknown, variables: Variables = {}): number[] {
	return portsAt(root, variables, ['operationsApi', 'network']);
}

/** The ports on which Harper takes a request from its own machine for a super user's. Any component may name its own. */
export function localPorts(root: Record<string, unknown>, variables: Variables): number[] {
	// As Harper reads it, where even the variable's text `false` is on.
	const on =
		variables.AUTHENTICATION_AUTHORIZELOCAL ??
		valueAt(root, ['authentication', 'authorizeLocal']) ??
		variables.DEV_MODE;
	if (!on) return [];
	return [...new Set(Object.keys(root).flatMap((key) => portsAt(root, variables, [key])))];
}
