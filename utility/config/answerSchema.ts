// A task's schema comes from a prompter, so it is bounded in size and in time, and it reaches nothing outside itself.
import { Script, createContext } from 'node:vm';
import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { LRUCache } from 'lru-cache';
import { listSome, oneLine, shorten } from '../text.ts';
import { codeOf, isRecord, messageOf, valueAt } from '../values.ts';

/** Gives the faults of a value, in words for the model. With `nullable`, the value and each of its fields may be null. */
export type CheckValue = (value: unknown, nullable: boolean) => string | undefined;

const MAX_SCHEMA_CHARS = 32_000;
const MAX_DEPTH = 32;
/** A pattern that backtracks, or references that fan out, would otherwise hold the thread for good. */
const MAX_MS = 1000;
const MAX_NAMED_FAULTS = 10;
const OPTIONS = {
	allErrors: true,
	ownProperties: true,
	inlineRefs: false,
	strictTypes: false,
	strictTuples: false,
	logger: false,
} as const;

/** Compiling a meta-schema is slow, so these two check every schema, and a new instance that has none compiles it. */
const META = { draft7: new Ajv(OPTIONS), draft2020: new Ajv2020(OPTIONS) };
const compiled = new LRUCache<string, CheckValue>({ max: 200 });
const [RUN, sandbox] = [new Script('work()'), createContext()];

export class SchemaError extends Error {}

function invalid(fault: string): SchemaError {
	return new SchemaError(`schema ${oneLine(shorten(fault, 500))}`);
}

/** It isolates nothing. It is only Node's way to end code that does not return. */
function withinTime<Result>(work: () => Result): Result {
	try {
		return RUN.runInContext(Object.assign(sandbox, { work }), { timeout: MAX_MS });
	} catch (error) {
		const slow = codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
		throw invalid(
			slow ? `takes over ${MAX_MS} ms to apply; simplify its patterns` : `cannot be used: ${messageOf(error)}`
		);
	}
}

export function isDeeperThan(value: unknown, depth: number): boolean {
	if (typeof value !== 'object' || value === null) return false;
	return depth === 0 || Object.values(value).some((item) => isDeeperThan(item, depth - 1));
}

function compile({ $schema, ...schema }: Record<string, unknown>): ValidateFunction {
	const modern = typeof $schema === 'string' && /draft\/20(19|20)/.test($schema);
	const meta = modern ? META.draft2020 : META.draft7;
	if (!meta.validateSchema(schema))
		throw invalid(`is no JSON Schema: ${meta.errorsText(meta.errors?.slice(0, 3), { dataVar: '' })}`);
	// Its validator would give a promise, which passes for true.
	if (schema.$async) throw invalid('cannot be $async');
	const ajv = formats.default(new (modern ? Ajv2020 : Ajv)({ ...OPTIONS, meta: false, validateSchema: false }));
	return withinTime(() => ajv.compile(schema));
}

function describe({ instancePath, message, params }: ErrorObject): string {
	const detail: unknown = params.allowedValues ?? params.additionalProperty;
	return `value${instancePath} ${message}${detail === undefined ? '' : `: ${shorten(JSON.stringify(detail), 500)}`}`;
}

function isNullField(value: unknown, { instancePath }: ErrorObject): boolean {
	const [, name] = instancePath.split('/');
	const field = name?.replaceAll('~1', '/').replaceAll('~0', '~');
	return isRecord(value) && field !== undefined && valueAt(value, [field]) === null;
}

/** @throws {SchemaError} For a schema that is malformed or over a limit. So does the check, when it takes too long. */
export function compileSchema(schema: unknown): CheckValue {
	if (!isRecord(schema)) throw invalid('must be a JSON Schema, as an object');
	if (isDeeperThan(schema, MAX_DEPTH)) throw invalid(`is nested more than ${MAX_DEPTH} deep`);
	const json = JSON.stringify(schema);
	if (json.length > MAX_SCHEMA_CHARS) throw invalid(`has more than ${MAX_SCHEMA_CHARS} characters`);
	const known = compiled.get(json);
	if (known) return known;

	const validate = compile(JSON.parse(json));
	const check: CheckValue = (value, nullable) => {
		if ((nullable && value === null && schema.type !== 'object') || withinTime(() => validate(value))) return undefined;
		const faults = validate.errors!.filter((fault) => !(nullable && isNullField(value, fault)));
		return faults.length > 0 ? listSome(faults.map(describe), MAX_NAMED_FAULTS, '; ') : undefined;
	};
	compiled.set(json, check);
	return check;
}
