import { parse } from 'node:path';
import type { OperationBody } from '../host.ts';

export const DEPLOYS = ['deploy_component', 'deploy_custom_function_project'];

function deploys({ operation }: OperationBody): boolean {
	return DEPLOYS.some((name) => name === operation);
}

/** Harper reads `a/agent.js` as `agent`. */
function componentOf({ project, package: source }: OperationBody): string {
	const named = project || source;
	return typeof named === 'string' ? parse(named).name : '';
}

/** Harper unpacks a payload over the component's folder, and nothing puts the plugin back. */
export function overwritesPlugin(body: OperationBody): boolean {
	return deploys(body) && Boolean(body.payload) && componentOf(body) === 'agent';
}

/**
 * The root key of the config file whose block this operation of Harper's would replace or delete. To drop the whole
 * of `agent` is to remove the plugin, which is the operator's to do.
 */
export function blockAtRisk(body: OperationBody): string | undefined {
	const name = componentOf(body);
	// Harper deletes a component's block when any one of its files is dropped.
	const drops = body.operation === 'drop_component' && (name !== 'agent' || Boolean(body.file));
	const replaces = deploys(body) && Boolean(body.package);
	return (drops || replaces) && ['agent', 'mcp', 'models'].includes(name) ? name : undefined;
}
