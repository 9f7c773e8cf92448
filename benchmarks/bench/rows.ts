import type { Finding } from './report.ts';

export type Row = (pages: readonly string[]) => AsyncGenerator<Finding>;

/** Loaded on demand, so that no row's memory counts another's peers. */
export const ROWS: Record<string, () => Promise<Row>> = {
	throughput: async () => (await import('./transportRows.ts')).throughput,
	latency: async () => (await import('./transportRows.ts')).latency,
	'large-body': async () => (await import('./transportRows.ts')).largeBody,
	'allow-list': async () => (await import('./transportRows.ts')).allowList,
	markdown: async () => (await import('./markdownRow.ts')).markdown,
	scaling: async () => (await import('./largePageRows.ts')).scaling,
	pressure: async () => (await import('./largePageRows.ts')).pressure,
};
