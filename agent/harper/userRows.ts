import { setTimeout as sleep } from 'node:timers/promises';
import { spellingAdvice } from '../../utility/config/spelling.ts';
import { valueAt } from '../../utility/values.ts';
import type { RowAccess, UserRow, UserRows } from '../host.ts';
import { meets, typed, type Condition, type Row } from '../tools/query/conditions.ts';
import { Turns } from '../tools/query/turns.ts';
import { isSuperUser, type HarperServer, type HarperUser, type UserTable } from './harperApi.ts';
import { listAttributes } from './listAttributes.ts';
import { patchRow } from './patchRow.ts';
import { indexQuery, typeOf } from './search.ts';

declare const databases: Record<string, Record<string, UserTable>>;

/** Harper's `update` reads a row and puts it back whole, which undoes a patch in between. By then it has ended. */
const SETTLE_MS = 500;

/** The types of JSON Schema that can fit each of Harper's. */
const JSON_TYPES: Record<string, string[]> = {
	Int: ['integer', 'number'],
	Long: ['integer', 'number'],
	Float: ['number', 'integer'],
	String: ['string'],
	Boolean: ['boolean'],
	Date: ['string', 'integer', 'number'],
};

interface Opened {
	table: UserTable;
	user: HarperUser;
	where: Condition[];
}

/** Harper's own check of a read leaves out what the role may not see, and a person's value would then look empty. */
function checkRights({ table, user }: Opened, access: RowAccess, named: string[]): void {
	if (isSuperUser(user)) return;
	const [database = '', name = ''] = access.table.split('.');
	const permission = valueAt(user.role?.permission, [database, 'tables', name]);
	const listed = (valueAt(permission, ['attribute_permissions']) ?? []) as Record<string, unknown>[];
	for (const [right, attributes] of Object.entries({ read: named, update: access.write })) {
		if (valueAt(permission, [right]) !== true) throw new Error(`${access.user} may not ${right} ${access.table}`);
		const granted = [table.primaryKey, ...listed.filter((one) => one[right] === true).map((one) => one.attribute_name)];
		const closed = listed.length > 0 ? attributes.find((attribute) => !granted.includes(attribute)) : undefined;
		if (closed) throw new Error(`${access.user} may not ${right} ${access.table}.${closed}`);
	}
}

function attributeFault(table: UserTable, name: string, { write, types }: RowAccess): string | undefined {
	const isOutput = write.includes(name);
	const attribute = table.attributes.find((one) => one.name === name);
	if (!attribute) {
		const known = table.attributes.map((one) => one.name);
		return isOutput && !table.schemaDefined ? undefined : `does not exist; ${spellingAdvice(name, known)}`;
	}
	const [takes, gives] = [JSON_TYPES[attribute.type ?? ''], [types[name] ?? []].flat()];
	if (takes && gives.length > 0 && !gives.some((type) => takes.includes(type as string))) {
		return `has the type ${attribute.type}, so its output needs the type ${takes[0]}`;
	}
	if (attribute.relationship || attribute.computed) return 'is not stored in the row, and could bring in other data';
	if (attribute.type === 'Blob' || attribute.type === 'Bytes') return 'is binary';
	const harpers = [table.primaryKey, table.createdTimeProperty?.name, table.updatedTimeProperty?.name];
	return isOutput && harpers.includes(name) ? 'is the key or a timestamp, and cannot be an output' : undefined;
}

/** Some attributes of an operator's table, with the rights that a user has at each call. */
export function userRows(server: HarperServer, access: RowAccess): UserRows {
	const { read, write } = access;
	const named = [...new Set([...read, ...write, ...access.where.map(({ attribute }) => attribute)])];
	const tableNow = (): UserTable | undefined => valueAt(databases, access.table.split('.')) as UserTable | undefined;

	async function open(): Promise<Opened> {
		const user = await server.getUser(access.user, null, {}).catch(() => undefined);
		if (!user?.role) throw new Error(`Harper has no active user named ${access.user}`);
		const table = tableNow();
		if (!table?.primaryKey) throw new Error(`Harper has no table ${access.table}`);
		const where = access.where.map((one) => typed(one as Condition, typeOf(table, one.attribute)));
		checkRights({ table, user, where }, access, named);
		for (const name of named) {
			const fault = attributeFault(table, name, access);
			if (fault) throw new Error(`${access.table}.${name} ${fault}`);
		}
		return { table, user, where };
	}

	function rowOf({ table, where }: Opened, key: unknown): UserRow | undefined {
		// The entry has the values and their version from one moment, and is never loaded from a cache's source.
		const { value, version } = table.primaryStore.getEntry(key) ?? {};
		if (!value) return undefined;
		const values = Object.fromEntries(named.map((name) => [name, value[name]]));
		const created = table.createdTimeProperty && value[table.createdTimeProperty.name];
		const createdAt = created ? new Date(created as number).getTime() : undefined;
		return { key, version: version!, createdAt, values, matches: meets(values, where, 'and') };
	}

	return {
		async check() {
			await open();
		},

		get: async (key) => rowOf(await open(), key),

		async *scan() {
			const opened = await open();
			const { table, where } = opened;
			const query = { ...indexQuery(table, where), select: [table.primaryKey] };
			const turns = new Turns();
			for await (const found of table.search(query) as AsyncIterable<Row>) {
				if (turns.isOver) await turns.next();
				const row = rowOf(opened, found[table.primaryKey]);
				if (row?.matches) yield row;
			}
		},

		settled: () => sleep(SETTLE_MS),

		convert(values) {
			// In a patch, Harper takes such an object for an order to change the value.
			if (Object.values(values).some((value) => valueAt(value, ['__op__']))) throw new Error('a value has __op__');
			const filled = structuredClone(Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null)));
			tableNow()?.prototype.validate(filled, true);
			return { ...values, ...filled };
		},

		async patch(row, values) {
			const { table, user } = await open();
			await listAttributes(table, write);
			await patchRow(table, user, row, values);
		},
	};
}
