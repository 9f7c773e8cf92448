import { Ajv, type ErrorObject } from 'ajv';
import schema from '../../config-root.schema.json' with { type: 'json' };
import { valueAt } from '../values.ts';
import { ConfigError, showValue, type ConfigPath } from './configError.ts';
import { spellingAdvice } from './spelling.ts';

export const DEFINITIONS = schema.definitions;
type Definition = 'agent' | 'httpFetch' | 'model' | 'operations';

let ajv: Ajv | undefined;

export function keysOf(definition: Definition | 'credential'): string[] {
	return Object.keys(DEFINITIONS[definition].properties);
}

function describeFault({ instancePath, keyword, message, params }: ErrorObject, key: string, value: unknown): string {
	const [index, field] = instancePath.split('/').slice(1);
	if (keyword === 'maxItems') return `it ${message}`;
	if (index === undefined) return `got ${showValue(value, key)}`;
	const entry = `entry ${Number(index) + 1}`;
	if (key !== 'credentials') return `${entry} is ${showValue(valueAt(value, [index]))}`;

	// Nothing of a credential's value is shown, whichever field it was put in.
	if (keyword === 'additionalProperties') {
		return `${entry} has an unknown field; ${spellingAdvice(String(params.additionalProperty), keysOf('credential'))}`;
	}
	const problem = keyword === 'enum' ? 'must be bearer, basic or header' : message;
	return field ? `the ${field} of ${entry} ${problem}` : `${entry} ${problem}`;
}

/** Validates one key of a block against config-root.schema.json. `path` ends with that key. */
export function schemaError(definition: Definition, path: ConfigPath, value: unknown): ConfigError | undefined {
	const key = String(path.at(-1));
	ajv ??= new Ajv({ strictRequired: false, allowMatchingProperties: false }).addSchema(schema, 'root');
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
