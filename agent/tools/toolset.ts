import { HTTP_FETCH } from '../../utility/hdbTerms.ts';
import { looseName } from '../../utility/config/spelling.ts';
import type { AgentTool } from './tool.ts';

export interface ToolsetParts {
	/** The tool that was built at boot. Without it, the toolset has no `http_fetch`. */
	httpFetchTool?: AgentTool;
	registryTools?: readonly AgentTool[];
	extraTools?: readonly AgentTool[];
	allowDestructive?: boolean;
}

export interface Toolset {
	tools: AgentTool[];
}

/** True for `http_fetch` and for what a model would take for it, such as `httpFetch`. */
export function isReservedName(name: string): boolean {
	return looseName(name) === looseName(HTTP_FETCH);
}

/** The tools that the model is offered. Of two with one name the first stays, and none but ours is `http_fetch`. */
export function composeToolset(parts: ToolsetParts = {}): Toolset {
	const { httpFetchTool, registryTools = [], extraTools = [], allowDestructive } = parts;
	const others = [...registryTools, ...extraTools]
		.filter((tool, index, all) => all.findIndex(({ def }) => def.name === tool.def.name) === index)
		.filter(({ def, destructive }) => !isReservedName(def.name) && (!destructive || allowDestructive === true));
	return { tools: httpFetchTool ? [httpFetchTool, ...others] : others };
}
