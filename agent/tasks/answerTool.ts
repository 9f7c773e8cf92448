import { foldText } from '../../utility/reading/find/fold.ts';
import { MAX_FIND_CHARS } from '../../utility/reading/find/search.ts';
import { listSome, shorten } from '../../utility/text.ts';
import { isRecord, valueAt } from '../../utility/values.ts';
import type { AgentTool, ToolContext } from '../tools/tool.ts';
import type { ToolDefinition } from '../model/message.ts';
import { compileSchema, SchemaError, type CheckValue } from '../../utility/config/answerSchema.ts';
import type { Source, TaskResult } from './types.ts';
import { keyOf, type Web } from './web.ts';

export const ANSWER = 'answer';
/** An answer is sent back twice at most. */
const MAX_TRIES = 3;
const MAX_SOURCES = 200;
const MAX_NAMED_FAULTS = 10;
const SOURCE_KEYS = ['field', 'url', 'quote'] as const;

/** The schema as the model sees it, where each field may be null. */
function nullable(schema: Record<string, unknown>): object {
	if (!isRecord(schema.properties)) return schema;
	const fields = Object.entries(schema.properties).map(([name, each]) => [name, { anyOf: [each, { type: 'null' }] }]);
	return { ...schema, properties: Object.fromEntries(fields) };
}

/** References start from the root of the tool's parameters. So those into the schema itself lead to a copy in `$defs`. */
function movable({ $schema: _dialect, $id: _id, ...schema }: Record<string, unknown>): Record<string, unknown> {
	const json = JSON.stringify(schema);
	const moved = json.replace(/"\$ref":"#(?="|\/(?!\$defs\/|definitions\/))/g, '$&/$$defs/wholeValue');
	if (moved === json) return schema;
	const { $defs, definitions, ...value } = JSON.parse(moved);
	return { ...value, definitions, $defs: { ...$defs, wholeValue: value } };
}

function definitionOf(schema: Record<string, unknown>, cites: boolean): ToolDefinition {
	const { $defs, definitions, ...value } = movable(schema);
	const properties = Object.fromEntries(SOURCE_KEYS.map((key) => [key, { type: 'string' }]));
	const sources = { type: 'array', items: { type: 'object', properties, required: SOURCE_KEYS } };
	return {
		name: ANSWER,
		description: cites
			? 'Give the answer. Use null for a field that you did not find. Each other field needs a source: a short, exact quote from a page that you read.'
			: 'Give the answer.',
		parameters: {
			type: 'object',
			properties: cites ? { value: nullable(value), sources } : { value },
			required: ['value'],
			...(isRecord($defs) && { $defs }),
			...(isRecord(definitions) && { definitions }),
		},
	};
}

function isSource(given: unknown): given is Source {
	return SOURCE_KEYS.every((key) => typeof valueAt(given, [key]) === 'string');
}

/** Whether it has a whole number with more digits than a double holds, of which the last were lost in parsing. */
function hasLostDigits(value: unknown): boolean {
	if (typeof value === 'object' && value !== null) return Object.values(value).some(hasLostDigits);
	if (typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return false;
	return Number(value.toPrecision(15)) !== value;
}

/** A value that is no object is one field, whatever its sources call it. */
function fieldsWithoutSource(value: unknown, sources: readonly Source[]): string[] {
	if (!isRecord(value)) return value === null || sources.length > 0 ? [] : ['value'];
	return Object.keys(value).filter((name) => value[name] !== null && !sources.some(({ field }) => field === name));
}

/** The tool with which a task's model answers, and what has come of it. */
export class AnswerTool implements AgentTool {
	readonly def: ToolDefinition;
	readonly confidential = false;
	accepted: Pick<TaskResult, 'value' | 'sources'> | undefined;
	/** Set when the schema turns out to be of no use. */
	failure: SchemaError | undefined;
	readonly #faults: string[] = [];
	readonly #check: CheckValue;
	readonly #web: Web | undefined;

	constructor(schema: Record<string, unknown>, web: Web | undefined) {
		this.#check = compileSchema(schema);
		this.#web = web;
		this.def = definitionOf(schema, web !== undefined);
	}

	/** Why the last try failed, once there are no more. */
	get finalFault(): string | undefined {
		return this.#faults[MAX_TRIES - 1];
	}

	reject(fault: string): void {
		this.#faults.push(fault);
	}

	async handler(args: unknown, ctx: ToolContext): Promise<string> {
		if (this.accepted || this.finalFault || this.failure) throw new Error('the task has ended');
		const value = valueAt(args, ['value']);
		const given = this.#web ? (valueAt(args, ['sources']) ?? []) : [];
		const fault = await this.#faultOf(value, given, ctx).catch((error: unknown) => {
			if (error instanceof SchemaError) this.failure = error;
			throw error;
		});
		if (fault) {
			this.reject(fault);
			throw new Error(`${fault}. Correct that, and call ${ANSWER} again`);
		}
		const sources = (given as Source[]).filter((source) => this.#isNeeded(source, value));
		// What is never sent, such as a fragment, is the model's own text, and would reach the site if someone opened the link.
		this.accepted = { value, sources: sources.map(({ field, url, quote }) => ({ field, url: keyOf(url)!, quote })) };
		return 'accepted';
	}

	/** A source for a field that is null or absent is dropped, and not held against the answer. */
	#isNeeded({ field }: Source, value: unknown): boolean {
		return (isRecord(value) ? (valueAt(value, [field]) ?? null) : value) !== null;
	}

	async #faultOf(value: unknown, given: unknown, ctx: ToolContext): Promise<string | undefined> {
		const web = this.#web;
		if (hasLostDigits(value)) return 'value has a number of over 15 digits, which stays exact only as text';
		const fault = value === undefined ? 'value is missing' : this.#check(value, web !== undefined);
		if (fault || !web) return fault;
		if (!Array.isArray(given) || given.length > MAX_SOURCES || !given.every(isSource)) {
			return `sources must be a list of at most ${MAX_SOURCES} { field, url, quote }, each of them text`;
		}
		const faults = fieldsWithoutSource(value, given).map(
			(name) => `${shorten(name, 100)} has no source, and is not null`
		);
		for (const { field, url, quote } of given.filter((source) => this.#isNeeded(source, value))) {
			const subject = `the source of ${shorten(field, 100)}`;
			if (quote.length > MAX_FIND_CHARS || !/[\p{L}\p{N}]/u.test(foldText(quote))) {
				faults.push(`${subject} needs a quote with a word in it, of at most ${MAX_FIND_CHARS} characters`);
				continue;
			}
			const found = await web.quotes(url, quote, ctx);
			if (!found)
				faults.push(
					`${subject} has ${found === false ? 'a quote that is not on that page' : 'a url that you have not fetched'}`
				);
		}
		return faults.length > 0 ? listSome(faults, MAX_NAMED_FAULTS, '; ') : undefined;
	}
}
