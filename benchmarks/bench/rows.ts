import type { Finding } from './report.ts';

export type Row = (pages: readonly string[]) => AsyncGenerator<Finding>;

/** Loaded on demand, so that no row's memory counts another's peers. */
export const ROWS: Record<string, () => Promise<Row>> = {
	throughput: async () => (await import('./transportRows.ts')).throughput,
	latency: async () => (await import('./transportRows.ts')).latency,
	'large-body': async () => (await import('./transportRows.ts')).largeBody,
	'allow-list': async () => (await import('./transportRows.ts')).allowList,
	'all-checks': async () => (await import('./networkRows.ts')).allChecks,
	proxy: async () => (await import('./networkRows.ts')).proxy,
	dns: async () => (await import('./networkRows.ts')).dns,
	scrubbing: async () => (await import('./scrubbingRow.ts')).scrubbing,
	markdown: async () => (await import('./markdownRow.ts')).markdown,
	main: async () => (await import('./mainRow.ts')).main,
	scaling: async () => (await import('./largePageRows.ts')).scaling,
	pressure: async () => (await import('./largePageRows.ts')).pressure,
	'pressure-credentials': async () => (await import('./largePageRows.ts')).pressureSignedIn,
	crowd: async () => (await import('./largePageRows.ts')).crowd,
	conversations: async () => (await import('./agentRows.ts')).conversations,
	'audit-trail': async () => (await import('./agentRows.ts')).auditTrail,
	'many-runs': async () => (await import('./agentRows.ts')).manyRuns,
	approvals: async () => (await import('./approvalRow.ts')).approvals,
	'prompt-cache': async () => (await import('./contextRows.ts')).promptCache,
	'long-conversation': async () => (await import('./contextRows.ts')).longConversation,
	serve: async () => (await import('./commandRows.ts')).serve,
	'log-export': async () => (await import('./commandRows.ts')).logExport,
};
