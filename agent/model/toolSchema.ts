import { isRecord, valueAt } from '../../utility/values.ts';
import type { ToolDefinition } from './message.ts';

type Schema = Record<string, unknown>;

/** In the order in which one is picked for a server that takes no list of types. */
const ANY_TYPE = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];
const CHOICES = ['anyOf', 'oneOf'];
const HOLD_SCHEMAS_BY_NAME = ['properties', '$defs', 'definitions'];

function typeOfValue(value: unknown): string {
	if (value === null) return 'null';
	return Array.isArray(value) ? 'array' : typeof value;
}

function listAt(schema: Schema, key: string): unknown[] | undefined {
	const list = schema[key];
	return Array.isArray(list) ? list : undefined;
}

/** The types of the values that a schema admits, or undefined where it does not say. */
function typesOf(schema: unknown, root: Schema, followed: readonly string[] = []): unknown[] | undefined {
	if (!isRecord(schema)) return undefined;
	if (schema.type) return [schema.type].flat();
	const values = 'const' in schema ? [schema.const] : listAt(schema, 'enum');
	if (values) return values.map(typeOfValue);
	const { $ref } = schema;
	if (typeof $ref === 'string' && !followed.includes($ref)) {
		return typesOf(valueAt(root, $ref.split('/').slice(1)), root, [...followed, $ref]);
	}
	const choices = CHOICES.flatMap((key) => listAt(schema, key) ?? []);
	if (choices.length > 0) return choices.flatMap((choice) => typesOf(choice, root, followed) ?? ANY_TYPE);
	if (schema.properties) return ['object'];
	if (schema.items) return ['array'];
	return listAt(schema, 'allOf')
		?.map((part) => typesOf(part, root, followed))
		.find(Boolean);
}

function typed(given: unknown, root: Schema, singleTypes: boolean): unknown {
	if (given !== true && !isRecord(given)) return given;
	const schema: Schema = given === true ? {} : { ...given };
	const inner = (part: unknown): unknown => typed(part, root, singleTypes);
	const admitted = typesOf(schema, root) ?? ANY_TYPE;
	const known = ANY_TYPE.filter(
		(type) => admitted.includes(type) && !(type === 'integer' && admitted.includes('number'))
	);
	const types = singleTypes ? known.slice(0, 1) : known;
	if (types.length > 0) schema.type = types.length === 1 ? types[0] : types;

	for (const key of HOLD_SCHEMAS_BY_NAME) {
		const parts = schema[key];
		if (!isRecord(parts)) continue;
		schema[key] = Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, inner(part)]));
	}
	if (isRecord(schema.additionalProperties)) schema.additionalProperties = inner(schema.additionalProperties);
	if (schema.items) schema.items = inner(schema.items);
	for (const key of CHOICES) {
		const choices = listAt(schema, key)?.map(inner);
		if (!choices) continue;
		if (singleTypes) {
			delete schema[key];
			Object.assign(
				schema,
				choices.find((choice) => valueAt(choice, ['type']) === schema.type)
			);
		} else schema[key] = choices;
	}
	// OpenAI refuses a list without `items`.
	if (types.includes('array')) schema.items ??= {};
	return schema;
}

/**
 * A copy of a tool's definition in which every property has a `type`, since some servers refuse or mangle one without.
 *
 * @param singleTypes Offers one type where a property takes several.
 */
export function withTypes(definition: ToolDefinition, singleTypes: boolean): ToolDefinition {
	const parameters = { type: 'object', ...definition.parameters };
	return { ...definition, parameters: typed(parameters, parameters, singleTypes) as Schema };
}
