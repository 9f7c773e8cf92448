// Harper logs a failed operation with the name or value at fault, and the model may have put a row there. So what
// Harper would refuse in those words is refused here first, where nothing is logged.
import { isRecord, valueAt } from '../../utility/values.ts';
import type { OperationBody } from '../host.ts';
import { isSuperUser, type HarperUser, type UserTable } from './harperApi.ts';

declare const databases: Record<string, Record<string, UserTable>>;

const MAX_ATTRIBUTE_BYTES = 250;
const RIGHTS = ['read', 'insert', 'update', 'delete'];
/** What Harper gives for any table, whatever the role lists. */
const BUILT_IN = ['*', '$id', '$record', '$updatedtime', '$updatedTime'];
const TIMESTAMPS = ['__createdtime__', '__updatedtime__'];

interface Condition {
	attribute: string;
	comparator?: string;
	value: unknown;
}

function tableOf({ database, table }: OperationBody): UserTable | undefined {
	return valueAt(databases, [String(database), String(table)]) as UserTable | undefined;
}

function conditionsOf({ conditions, attribute, value }: OperationBody): Condition[] {
	if (Array.isArray(conditions)) return conditions;
	if (typeof attribute !== 'string') return [];
	return [{ attribute, value: typeof value === 'string' ? value.replace(/^\*|\*$/g, '') : value }];
}

function attributesNamed(body: OperationBody): unknown[] {
	return [...conditionsOf(body).map((condition) => condition?.attribute), body.get_attributes ?? []].flat();
}

function grantsAny(permission: unknown): boolean {
	return RIGHTS.some((right) => valueAt(permission, [right]) === true);
}

/** What the user may not see gets the same words as what is not there, so that a refusal gives no name away. */
function absent(kind: string, name: unknown): Error {
	return new Error(`${kind} '${String(name)}' does not exist, or this user is not authorized to use it`);
}

function checkAttributes(table: UserTable, body: OperationBody, permission: unknown): void {
	const listed = (valueAt(permission, ['attribute_permissions']) ?? []) as Record<string, unknown>[];
	const granted = [table.primaryKey, ...TIMESTAMPS, ...listed.filter(grantsAny).map((one) => one.attribute_name)];
	const known = table.attributes.map(({ name }) => name).filter((name) => !listed.length || granted.includes(name));
	const unknown = attributesNamed(body).find((name) => ![...known, ...BUILT_IN].includes(name as string));
	if (unknown !== undefined) throw absent('attribute', unknown);
	const filter = conditionsOf(body).find(({ attribute }) => !known.includes(attribute));
	if (filter) throw absent('attribute', filter.attribute);
}

/** A search for no rows has Harper convert each value to its attribute's type. */
async function checkValues(table: UserTable, body: OperationBody): Promise<void> {
	const typed = table.attributes.filter(({ type }) => type && type !== 'String').map(({ name }) => name);
	const conditions = conditionsOf(body).filter(({ attribute }) => typed.includes(attribute));
	if (conditions.length === 0 || body.value === '*') return;
	for await (const _ of table.search({ conditions: structuredClone(conditions), limit: 0, allowFullScan: true })) break;
}

function checkRecord(table: UserTable, record: Record<string, unknown>, operation: unknown): void {
	const key = valueAt(record, [table.primaryKey]) ?? '';
	const isEmpty = key === '' || (Array.isArray(key) && key.length === 0);
	if (isEmpty ? operation === 'update' : isRecord(key) || key === 'null' || key === 'undefined') {
		throw new Error(`each record needs a valid primary key in ${table.primaryKey}`);
	}
	if (Object.keys(record).some((name) => name === '' || Buffer.byteLength(name) > MAX_ATTRIBUTE_BYTES)) {
		throw new Error(`an attribute's name must have 1 to ${MAX_ATTRIBUTE_BYTES} bytes`);
	}
	// It converts values in place.
	table.prototype.validate(structuredClone(record), true);
}

/** Only ever refuses: Harper still authorizes what passes. */
export async function preflight(body: OperationBody, user: HarperUser): Promise<void> {
	const { database, table: name, records } = body;
	if (typeof database !== 'string') return;
	const role = isSuperUser(user) ? undefined : user.role?.permission;
	const seesAll = !role || Boolean(valueAt(role, ['structure_user']));
	const seesSome = Object.values(valueAt(role, [database, 'tables']) ?? {}).some(grantsAny);
	if (!valueAt(databases, [database]) || !(seesAll || seesSome)) throw absent('database', database);
	if (typeof name !== 'string') return;
	const table = tableOf(body);
	const permission = valueAt(role, [database, 'tables', name]);
	if (!table || !(seesAll || grantsAny(permission))) throw absent('table', `${database}.${name}`);
	checkAttributes(table, body, permission);
	await checkValues(table, body);
	if (Array.isArray(records)) for (const record of records) checkRecord(table, record, body.operation);
}

export function derivedAttributes(body: OperationBody): string[] | undefined {
	return tableOf(body)?.attributes.flatMap(({ name, relationship, computed }) =>
		relationship || computed ? name : []
	);
}
