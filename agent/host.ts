export interface Log {
	notify(line: string): void;
	warn(line: string): void;
	error(line: string): void;
}

export interface TableSpec {
	name: string;
	primaryKey: string;
	indexed?: readonly string[];
	replicate: boolean;
	expirationSeconds?: number;
}

/** The rows whose `attribute` lies between two values, both included, in that attribute's order. */
export interface Range {
	attribute: string;
	from: string | number;
	to: string | number;
	descending?: boolean;
}

export interface Table<Row> {
	get(key: string): Promise<Row | undefined>;
	/** Settles when the row is committed. */
	put(row: Row): Promise<void>;
	/** Settles when the row is gone. */
	delete(key: string): Promise<void>;
	scan(range: Range): AsyncIterable<Row>;
}

export interface RowCondition {
	attribute: string;
	comparator: string;
	value: unknown;
}

/** The part of an operator's table that a job works on, and whose rights it has there. */
export interface RowAccess {
	/** As `database.table`. */
	table: string;
	user: string;
	read: readonly string[];
	write: readonly string[];
	/** The `type` in the JSON Schema of each attribute that is written. */
	types: Record<string, unknown>;
	where: readonly RowCondition[];
}

export interface UserRow {
	key: unknown;
	version: number;
	/** Where the table records it. */
	createdAt?: number;
	/** Only the attributes that the access names. */
	values: Record<string, unknown>;
	/** Whether it meets `where`. */
	matches: boolean;
}

/** Each call that waits throws while the table, an attribute or one of the user's rights is missing. */
export interface UserRows {
	check(): Promise<void>;
	get(key: unknown): Promise<UserRow | undefined>;
	/** The rows that meet `where`. */
	scan(): AsyncIterable<UserRow>;
	/** The values as the table would store them. It throws for one of the wrong type. */
	convert(values: Record<string, unknown>): Record<string, unknown>;
	/** It yields, in silence, to every change that was made since `row` was read. */
	patch(row: UserRow, values: Record<string, unknown>): Promise<void>;
	/** Waits out the changes that were under way during a patch, which can still undo it. */
	settled(): Promise<void>;
}

export type OperationBody = Record<string, unknown>;

export interface Operation {
	name: string;
	/** When false, any user who has signed in reaches `execute`, which decides. */
	requiresSuperUser: boolean;
	/** The caller is `body.hdb_user`. */
	execute(body: OperationBody): Promise<unknown>;
}

/** What each operation does, by its name. */
export type Operations = Record<string, Operation['execute']>;

/** All that the agent needs of Harper. */
export interface Host {
	node: string;
	log: Log;
	table<Row>(spec: TableSpec): Table<Row>;
	userRows(access: RowAccess): UserRows;
	registerOperation(operation: Operation): void;
	/** Runs one of Harper's operations with that user's permissions. */
	runAs(username: string, body: OperationBody, signal?: AbortSignal): Promise<unknown>;
	/** The relationships and computed attributes of `database` and `table`. Undefined where there is no such table. */
	derivedAttributes(this: void, body: OperationBody): string[] | undefined;
	/** A user's role as it is now. Undefined for a user who is gone or inactive. */
	roleOf(username: string): Promise<{ name: string; superUser: boolean } | undefined>;
	/** The names of the cluster's other nodes, dead ones included. */
	otherNodes?(this: void): string[];
}

/** A refusal of an operation. Harper sends `statusCode` as the HTTP status. */
export class OperationError extends Error {
	override name = 'OperationError';
	readonly statusCode: number;
	/** Sent beside `error` in the reply. */
	readonly details: object;

	constructor(statusCode: number, message: string, details: object = {}) {
		super(message);
		this.statusCode = statusCode;
		this.details = details;
	}

	/** The reply's body, under the name at which Harper 5 looks for it. */
	get http_resp_msg(): object {
		return { error: this.message, ...this.details };
	}
}
