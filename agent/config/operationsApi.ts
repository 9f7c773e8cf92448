import type { Variables } from '../../utility/config/variables.ts';
import { valueAt } from '../../utility/values.ts';

export function operationsNetwork(root: unknown, key: 'port' | 'securePort' | 'domainSocket'): unknown {
	return valueAt(root, ['operationsApi', 'network', key]);
}

/** The ports of Harper's operations API. A setting may be a number, `host:port`, or a list of either. */
export function operationsPorts(root: unknown, variables: Variables = {}): number[] {
	const settings = (['port', 'securePort'] as const).flatMap((key) => [
		operationsNetwork(root, key),
		variables[`OPERATIONSAPI_NETWORK_${key.toUpperCase()}`],
	]);
	const ports = settings.flat().map((setting) => Number(/(?:^|:)(\d+)$/.exec(String(setting).trim())?.[1]));
	return [...new Set(ports.filter((port) => port > 0))];
}
