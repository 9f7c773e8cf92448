/** Every setting in Harper's flat spelling. Variables, flags and `set_configuration` all take these names. */
export const CONFIG_PARAMS = Object.freeze({
	AGENT_ENABLED: 'agent_enabled',
	AGENT_MODEL: 'agent_model',
	AGENT_MAXTURNS: 'agent_maxTurns',
	AGENT_MAXTOKENS: 'agent_maxTokens',
	AGENT_MAXTOOLRESULTBYTES: 'agent_maxToolResultBytes',
	AGENT_ALLOWDESTRUCTIVE: 'agent_allowDestructive',
	AGENT_AUTOAPPROVE: 'agent_autoApprove',
	AGENT_SYSTEMPROMPTAPPEND: 'agent_systemPromptAppend',
	AGENT_USER: 'agent_user',
	AGENT_TOOLMODULES: 'agent_toolModules',
	AGENT_FETCHLOGDAYS: 'agent_fetchLogDays',
	AGENT_MAXSESSIONTOKENS: 'agent_maxSessionTokens',
	AGENT_CONTEXTTOKENS: 'agent_contextTokens',
	AGENT_MODELPROXY: 'agent_modelProxy',
	AGENT_AUDITORS: 'agent_auditors',
	AGENT_SESSIONDAYS: 'agent_sessionDays',
	AGENT_HTTPFETCH: 'agent_httpFetch',
	AGENT_HTTPFETCH_ALLOW: 'agent_httpFetch_allow',
	AGENT_HTTPFETCH_DENY: 'agent_httpFetch_deny',
	AGENT_HTTPFETCH_PUBLICONLY: 'agent_httpFetch_publicOnly',
	AGENT_HTTPFETCH_ALLOWPRIVATE: 'agent_httpFetch_allowPrivate',
	AGENT_HTTPFETCH_METHODS: 'agent_httpFetch_methods',
	AGENT_HTTPFETCH_APPROVE: 'agent_httpFetch_approve',
	AGENT_HTTPFETCH_CREDENTIALS: 'agent_httpFetch_credentials',
	AGENT_HTTPFETCH_MAXREDIRECTS: 'agent_httpFetch_maxRedirects',
	AGENT_HTTPFETCH_STRICTREDIRECTS: 'agent_httpFetch_strictRedirects',
	AGENT_HTTPFETCH_MAXBYTES: 'agent_httpFetch_maxBytes',
	AGENT_HTTPFETCH_TIMEOUTMS: 'agent_httpFetch_timeoutMs',
	AGENT_HTTPFETCH_DATAGUARD: 'agent_httpFetch_dataGuard',
	AGENT_HTTPFETCH_RULES: 'agent_httpFetch_rules',
	AGENT_HTTPFETCH_MAXSESSIONCALLS: 'agent_httpFetch_maxSessionCalls',
	AGENT_HTTPFETCH_MAXHOSTCALLSPERMINUTE: 'agent_httpFetch_maxHostCallsPerMinute',
	AGENT_HTTPFETCH_REPORTONLY: 'agent_httpFetch_reportOnly',
	AGENT_HTTPFETCH_PROXY: 'agent_httpFetch_proxy',
	AGENT_HTTPFETCH_TLS: 'agent_httpFetch_tls',
} as const);

/** The operations that the plugin adds to Harper's operations API. */
export const AGENT_OPERATIONS = [
	'agent_prompt',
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
] as const;
export type AgentOperation = (typeof AGENT_OPERATIONS)[number];

export const SET_CONFIGURATION = 'set_configuration';
export const HTTP_FETCH = 'http_fetch';
