import type { NotifyOptions, ProxyOptions } from '../../utility/config/options.ts';
import { DEFINITIONS } from '../../utility/config/schema.ts';

/** The keys of the `agent` block, apart from the policy. */
export interface AgentSettings {
	enabled: boolean;
	model: string;
	maxTurns: number;
	maxTokens: number;
	maxToolResultBytes: number;
	allowDestructive: boolean;
	autoApprove: boolean;
	systemPromptAppend?: string;
	user?: string;
	toolModules: readonly string[];
	fetchLogDays: number;
	maxSessionTokens: number;
	maxUserTokensPerDay?: number;
	maxCostUsd?: number;
	contextTokens?: number;
	modelProxy?: ProxyOptions;
	auditors: readonly string[];
	prompters: readonly string[];
	approvers: readonly string[];
	selfApproval: boolean;
	approvalHours?: number;
	notify?: NotifyOptions;
	console: boolean;
	sessionDays?: number;
	taskDays: number;
}

/** What `set_agent_config` may change. The rest is fixed at boot. */
export const LIVE_KEYS = [
	'enabled',
	'model',
	'maxTurns',
	'maxTokens',
	'maxToolResultBytes',
	'allowDestructive',
	'autoApprove',
	'systemPromptAppend',
	'contextTokens',
] as const satisfies readonly (keyof AgentSettings)[];

const { properties } = DEFINITIONS.agent;

export const DEFAULT_SETTINGS: Readonly<AgentSettings> = {
	enabled: properties.enabled.default,
	model: properties.model.default,
	maxTurns: properties.maxTurns.default,
	maxTokens: properties.maxTokens.default,
	maxToolResultBytes: properties.maxToolResultBytes.default,
	allowDestructive: properties.allowDestructive.default,
	autoApprove: properties.autoApprove.default,
	toolModules: properties.toolModules.default,
	fetchLogDays: properties.fetchLogDays.default,
	taskDays: properties.taskDays.default,
	maxSessionTokens: properties.maxSessionTokens.default,
	auditors: properties.auditors.default,
	prompters: properties.prompters.default,
	approvers: properties.approvers.default,
	selfApproval: properties.selfApproval.default,
	console: properties.console.default,
};

/** What stands in for a malformed value. A typo must not shorten the life of audit records, ease an approval or lift a budget. */
export const FALLBACK_SETTINGS: Readonly<AgentSettings> = {
	...DEFAULT_SETTINGS,
	fetchLogDays: properties.fetchLogDays.maximum,
	taskDays: properties.taskDays.maximum,
	selfApproval: false,
	approvalHours: 1,
	maxUserTokensPerDay: 0,
	maxCostUsd: 0,
};
