import { parse } from 'node:path';
import type { OperationBody } from '../host.ts';

const DEPLOYS: unknown[] = ['deploy_component', 'deploy_custom_function_project'];

/**
 * The root key of the config file whose block this operation of Harper's would replace or delete. To drop the whole
 * of `agent` is to remove the plugin, which is the operator's to do.
 */
export function blockAtRisk({ operation, project, package: source, file }: OperationBody): string | undefined {
	const named = project ?? source;
	if (typeof named !== 'string') return undefined;
	// Harper reads `a/agent.js` as `agent`, and deletes a component's block when any one of its files is dropped.
	const { name } = parse(named);
	const drops = operation === 'drop_component' && (name !== 'agent' || Boolean(file));
	const replaces = DEPLOYS.includes(operation) && Boolean(source);
	return (drops || replaces) && ['agent', 'mcp', 'models'].includes(name) ? name : undefined;
}
