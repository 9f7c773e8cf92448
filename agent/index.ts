export type { Label } from '../utility/fetch/context.ts';
export { HttpFetchError, type HttpFetchErrorCode } from '../utility/httpFetchError.ts';
export { explainHttpFetch, type ExplainOptions, type Explanation } from '../utility/fetch/explain.ts';
export { createGuardedFetch, type GuardedFetch, type GuardedFetchOptions } from '../utility/fetch/guardedFetch.ts';
export type { HttpFetchResult } from '../utility/reading/result.ts';
export { CONFIG_PARAMS } from './config/params.ts';
export { classifyAddress, type AddressClass } from '../utility/gate/policy/addresses.ts';
export type {
	DataGuardOptions,
	HttpFetchConfig,
	HttpFetchCredential,
	HttpFetchOptions,
	ProxyOptions,
	RuleOptions,
	TlsOptions,
} from '../utility/config/options.ts';
export { resolveHttpFetchConfig } from '../utility/gate/policy/resolveConfig.ts';
export type { HarperAgent, Source, TaskErrorCode, TaskRequest, TaskResult } from './tasks/types.ts';
export type { Usage } from './usage/types.ts';
export { buildHttpFetchTool, type HttpFetchTool, type HttpFetchToolOptions } from './tools/httpFetchTool.ts';
export { composeToolset, type Toolset, type ToolsetParts } from './tools/toolset.ts';
export type { AgentTool, ToolContext } from './tools/tool.ts';
export type { ToolDefinition } from './model/message.ts';
