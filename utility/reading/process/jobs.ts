// What the document process can be asked to do. Each library loads with its first job.
import type { JsonSource, SelectJob } from '../json/types.ts';
import type { OfficeJob } from '../office/readOffice.ts';

export const JOBS = {
	pdf: async (bytes: Uint8Array) => (await import('../pdf/readPdf.ts')).readPdf(bytes),
	office: async (job: OfficeJob) => (await import('../office/readOffice.ts')).readOffice(job),
	shape: async (source: JsonSource) => (await import('../json/shape.ts')).shapeOfSource(source),
	select: async ({ source, expression, linksOn }: SelectJob) =>
		(await import('../json/select.ts')).select(source, expression, linksOn),
};

export type JobName = keyof typeof JOBS;
export type Input<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[0];
export type Outcome<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>> | { fault: 'memory' };

export interface Job {
	name: JobName;
	input: unknown;
}

export interface Answer {
	outcome: unknown;
	/** The process holds so much memory that the next job should not be charged for it. */
	spent: boolean;
}
