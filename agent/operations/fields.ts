import { Ajv, type SchemaObject, type ValidateFunction } from 'ajv';
import { showValue } from '../../utility/config/configError.ts';
import { spellingAdvice } from '../../utility/config/spelling.ts';
import { parseTime, TIME_FORMS } from '../../utility/config/time.ts';
import { valueAt } from '../../utility/values.ts';
import { OperationError, type OperationBody } from '../host.ts';

export const MAX_TEXT_LENGTH = 1_000_000;
export const DEFAULT_LIMIT = 100;

/** One field of an operation. */
export interface Field<Value> {
	/** Completes "NAME must be". */
	expected: string;
	schema: SchemaObject;
	optional?: boolean;
	/** Turns what the schema has passed into the field's value. Undefined refuses it. */
	parse?(this: void, given: never): Value | undefined;
}

type Values<Fields> = { [Name in keyof Fields]: Fields[Name] extends Field<infer Value> ? Value : never };

const ajv = new Ajv({ allowUnionTypes: true });

export function field<Value>(expected: string, schema: SchemaObject, parse?: Field<Value>['parse']): Field<Value> {
	return { expected, schema, parse };
}

export function optional<Value>(required: Field<Value>): Field<Value | undefined> {
	return { ...required, optional: true };
}

export function text(maxLength: number): Field<string> {
	return field(`text of 1 to ${maxLength} characters`, { type: 'string', maxLength, pattern: String.raw`\S` });
}

export function whole(minimum: number, maximum: number): Field<number> {
	return field(`a whole number from ${minimum} to ${maximum}`, { type: 'integer', minimum, maximum });
}

export function choice<const Choice extends string>(choices: readonly Choice[]): Field<Choice> {
	return field(`${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}`, { enum: choices });
}

export const TEXT = text(MAX_TEXT_LENGTH);
/** For a name that is looked up in an index, whose keys have a limited length. */
export const NAME = text(400);
export const BOOLEAN = field<boolean>('true or false', { type: 'boolean' });
export const LIMIT = whole(1, 1000);
export const TIME = field(`epoch milliseconds, ${TIME_FORMS}`, { type: ['number', 'string'] }, parseTime);
export const CURSOR: Field<string> = { ...text(2000), expected: 'the next of an earlier reply' };

export function callerOf(body: OperationBody): string {
	return String(valueAt(body, ['hdb_user', 'username']));
}

/** What the caller sent, without what Harper adds. */
export function fieldsOf(body: OperationBody): OperationBody {
	return Object.fromEntries(Object.entries(body).filter(([name]) => name !== 'operation' && !name.startsWith('hdb_')));
}

/**
 * Gives the function that checks an operation's body, and answers 400 with the first field that is wrong. A mistyped
 * name is refused too, unless `additionalProperties` is set.
 */
export function fields<Fields extends Record<string, Field<unknown>>>(
	declared: Fields,
	{ additionalProperties = false } = {}
): (body: OperationBody) => Values<Fields> {
	const entries = Object.entries(declared);
	const properties = Object.fromEntries(entries.map(([name, { schema }]) => [name, schema]));
	const required = entries.filter(([, each]) => !each.optional).map(([name]) => name);
	let validate: ValidateFunction | undefined;

	return (body) => {
		const given = fieldsOf(body);
		// Clients send null for text that they lack. It is no boolean, since `approved: null` must not approve.
		for (const [name, { schema }] of entries) if (given[name] === null && schema.type === 'string') delete given[name];
		function refuse(name: string): never {
			throw new OperationError(400, `${name} must be ${declared[name]!.expected}; got ${showValue(given[name])}`);
		}

		const unknown = additionalProperties
			? undefined
			: Object.keys(given).find((name) => !Object.hasOwn(declared, name));
		if (unknown !== undefined) {
			const advice = spellingAdvice(unknown, Object.keys(declared));
			throw new OperationError(400, `${showValue(unknown)} is not a field here; ${advice}`);
		}
		validate ??= ajv.compile({ type: 'object', properties, required });
		const fault = validate(given) ? undefined : validate.errors![0]!;
		if (fault) refuse(fault.instancePath.split('/')[1] ?? fault.params.missingProperty);

		const values = entries
			.filter(([name]) => given[name] !== undefined)
			.map(([name, { parse }]) => [name, parse ? (parse(given[name] as never) ?? refuse(name)) : given[name]]);
		return Object.fromEntries(values);
	};
}
