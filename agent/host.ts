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
	scan(range: Range): AsyncIterable<Row>;
}

export type OperationBody = Record<string, unknown>;

export interface Operation {
	name: string;
	requiresSuperUser: true;
	/** The caller is `body.hdb_user`. */
	execute(body: OperationBody): Promise<unknown>;
}

/** All that the agent needs of Harper. */
export interface Host {
	node: string;
	log: Log;
	table<Row>(spec: TableSpec): Table<Row>;
	registerOperation(operation: Operation): void;
	/** Runs one of Harper's operations with that user's permissions. */
	runAs(username: string, body: OperationBody): Promise<unknown>;
}
