import { Cron } from 'croner';
import { ConfigError, showKey } from '../../utility/config/configError.ts';
import { DEFINITIONS, keysOf, schemaError } from '../../utility/config/schema.ts';
import { spellingAdvice } from '../../utility/config/spelling.ts';
import { isRecord, messageOf } from '../../utility/values.ts';
import type { RowCondition } from '../host.ts';
import { compileSchema } from '../../utility/config/answerSchema.ts';
import { attributesIn, templateFault } from './urlTemplate.ts';

/** An entry of `agent.jobs`, with its defaults. */
export interface JobSettings {
	table: string;
	user: string;
	instructions: string;
	/** A JSON Schema for each attribute that the job fills. */
	output: Record<string, object>;
	url?: string;
	input: string[];
	publicInput: string[];
	where: RowCondition[];
	schedule?: string;
	model?: string;
	concurrency: number;
	nodes?: string[];
	maxRunRows: number;
	maxRunTokens: number;
}

const JOB_NAME = /^[A-Za-z\d][\w-]{0,63}$/;
const { properties, required } = DEFINITIONS.job;
const DEFAULTS = {
	input: [],
	publicInput: [],
	concurrency: properties.concurrency.default,
	maxRunRows: properties.maxRunRows.default,
	maxRunTokens: properties.maxRunTokens.default,
};

/** Every attribute that a task is given. */
export function inputsOf({ url = '', input, publicInput }: JobSettings): string[] {
	return [...new Set([...attributesIn(url), ...input, ...publicInput])];
}

/** The schema of a row's answer. */
export function answerSchema({ output }: JobSettings): Record<string, unknown> {
	return { type: 'object', properties: output, required: Object.keys(output), additionalProperties: false };
}

function conditionsOf(where: unknown = []): RowCondition[] {
	if (Array.isArray(where)) return where.map((condition) => ({ comparator: 'equals', ...condition }));
	return Object.entries(where as object).map(([attribute, value]) => ({ attribute, comparator: 'equals', value }));
}

function scheduleFault(schedule: string): string | undefined {
	try {
		// Croner takes text with a colon for a date.
		if (schedule.includes(':')) return "must be a cron expression, such as '0 2 * * *'";
		return new Cron(schedule, { timezone: 'UTC' }).nextRun() ? undefined : 'names no time that is still to come';
	} catch (error) {
		return `must be a cron expression, such as '0 2 * * *'; ${messageOf(error)}`;
	}
}

function outputFault(job: JobSettings): string | undefined {
	try {
		return void compileSchema(answerSchema(job));
	} catch (error) {
		return `must give each attribute a JSON Schema; the ${messageOf(error)}`;
	}
}

/** What the schema cannot see: the setting at fault, and the rest of a sentence about it. */
function faultsOf(job: JobSettings): [key: keyof JobSettings, words: string | undefined][] {
	const inputs = inputsOf(job);
	const loop = inputs.find((name) => Object.hasOwn(job.output, name));
	const both = job.input.find((name) => job.publicInput.includes(name));
	return [
		['url', job.url && templateFault(job.url)],
		['schedule', job.schedule && scheduleFault(job.schedule)],
		['output', outputFault(job)],
		['output', loop && `names ${showKey(loop)}, which is an input too, so each answer would make its row due again`],
		['publicInput', both && `names ${showKey(both)}, which input says is confidential`],
		['input', inputs.length > 0 ? undefined : 'must name an attribute, unless publicInput or url does'],
	];
}

/** Gives the first fault of a malformed job. */
export function compileJob(name: string, given: unknown): JobSettings | ConfigError {
	const path = ['agent', 'jobs', name];
	const title = `agent.jobs.${showKey(name)}`;
	if (!JOB_NAME.test(name)) return new ConfigError(path, `${title} needs a name of 1 to 64 letters, digits, - and _`);
	if (!isRecord(given)) return new ConfigError(path, `${title} must be a block with ${required.join(', ')}`);
	for (const [key, value] of Object.entries(given)) {
		if (!keysOf('job').includes(key)) {
			const advice = spellingAdvice(key, keysOf('job'));
			return new ConfigError([...path, key], `${title}.${showKey(key)} is not a setting; ${advice}`);
		}
		const error = schemaError('job', [...path, key], value);
		if (error) return error;
	}
	const missing = required.filter((key) => given[key] === undefined);
	if (missing.length > 0) return new ConfigError(path, `${title} needs ${missing.join(' and ')}`);

	const job = { ...DEFAULTS, ...given, where: conditionsOf(given.where) } as unknown as JobSettings;
	const [key, words] = faultsOf(job).find(([, fault]) => fault) ?? [];
	return key ? new ConfigError([...path, key], `${title}.${key} ${words}`) : job;
}
