/** The operations that the plugin adds to Harper's operations API. */
export const AGENT_OPERATIONS = [
	'agent_prompt',
	'agent_task',
	'get_agent_session',
	'list_agent_sessions',
	'cancel_agent_run',
	'approve_agent_action',
	'get_agent_config',
	'set_agent_config',
	'agent_http_fetch',
	'explain_agent_fetch',
	'list_agent_fetches',
	'summarize_agent_fetches',
	'delete_agent_session',
	'get_agent_status',
	'get_agent_access',
	'list_agent_approvals',
	'get_agent_approval',
	'get_agent_usage',
	'run_agent_job',
	'cancel_agent_job',
	'get_agent_job',
	'list_agent_jobs',
	'list_agent_job_rows',
] as const;
export type AgentOperation = (typeof AGENT_OPERATIONS)[number];

export const SET_CONFIGURATION = 'set_configuration';
export const HTTP_FETCH = 'http_fetch';
export const BROWSE = 'browse';
