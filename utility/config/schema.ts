import { Ajv, type ErrorObject } from 'ajv';
import schema from '../../config-root.schema.json' with { type: 'json' };
import { valueAt } from '../values.ts';
import { ConfigError, MASK, MAY_HOLD_SECRETS, showKey, showValue, type ConfigPath } from './configError.ts';
import { spellingAdvice } from './spelling.ts';

export const DEFINITIONS = schema.definitions;
type Definition = 'agent' | 'httpFetch' | 'job' | 'model' | 'operations';

let ajv: Ajv | undefined;

export function keysOf(definition: Definition | 'credential' | 'dataGuard' | 'proxy'): string[] {
	return Object.keys(DEFINITIONS[definition].properties);
}

/** A place inside a value, as in "entry 2 of the paths of entry 1". */
function placeOf(steps: readonly string[]): string {
	const words = steps.map((step) => (/^\d+$/.test(step) ? `entry ${Number(step) + 1}` : `the ${showKey(step)}`));
	return words.reverse().join(' of ') || 'it';
}

const TYPE_WORDS: Record<string, string> = {
	array: 'a list',
	boolean: 'true or false',
	object: 'a block of settings',
	string: 'text',
};

function problemOf({ keyword, message, params, parentSchema }: ErrorObject): string | undefined {
	const choices = keyword === 'enum' ? params.allowedValues : keyword === 'pattern' && parentSchema?.examples;
	if (Array.isArray(choices)) return `must be ${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}`;
	const { type, minimum, maximum } = parentSchema ?? {};
	if (type === 'integer' && maximum !== undefined) return `must be a whole number from ${minimum} to ${maximum}`;
	return keyword === 'type' && TYPE_WORDS[type] ? `must be ${TYPE_WORDS[type]}` : message;
}

function describeFault(fault: ErrorObject, key: string, value: unknown): string {
	const { instancePath, keyword, message, params, parentSchema, data } = fault;
	const steps = instancePath.split('/').slice(1);
	const place = placeOf(steps);
	const hidden = MAY_HOLD_SECRETS.has(key);
	if (keyword === 'additionalProperties') {
		const field = String(params.additionalProperty);
		const advice = spellingAdvice(field, Object.keys(parentSchema?.properties ?? {}));
		return `${place} has an unknown field${hidden ? '' : `, "${showKey(field)}"`}; ${advice}`;
	}
	if (keyword === 'maxItems' || keyword === 'required') return `${place} ${message}`;
	if (steps.length === 0) {
		if (value === null && parentSchema?.properties && !parentSchema.required)
			return 'got null; for the defaults, write {}';
		return `got ${hidden ? MASK : showValue(value, key)}`;
	}
	if (Array.isArray(value) && steps.length === 1 && !hidden) return `${place} is ${showValue(data)}`;
	return `${place} ${problemOf(fault)}${hidden ? '' : `, and is ${showValue(data)}`}`;
}

/** Validates one key of a block against config-root.schema.json. `path` ends with that key. */
export function schemaError(definition: Definition, path: ConfigPath, value: unknown): ConfigError | undefined {
	const key = String(path.at(-1));
	ajv ??= new Ajv({ strictRequired: false, allowMatchingProperties: false, verbose: true }).addSchema(schema, 'root');
	const validate = ajv.getSchema(`root#/definitions/${definition}/properties/${key}`)!;
	const fault = validate(value) ? undefined : validate.errors?.[0];
	if (!fault) return undefined;
	const expected = String(valueAt(DEFINITIONS, [definition, 'properties', key, 'title']));
	const inside = fault.instancePath.split('/').slice(1);
	return new ConfigError(
		[...path, ...inside],
		`${path.join('.')} must be ${expected}; ${describeFault(fault, key, value)}`
	);
}
