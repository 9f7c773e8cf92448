import type { IncomingMessage } from 'node:http';
import type { Operation, OperationBody } from '../host.ts';

// The little of Harper's API that the plugin uses. Harper is not a dependency, so its own types are out of reach.

export interface HarperUser {
	username: string;
	role?: { role?: string; permission?: { super_user?: boolean } };
}

export function isSuperUser(user: HarperUser | undefined): boolean {
	return user?.role?.permission?.super_user === true;
}

export interface HarperRequest {
	method: string;
	user?: HarperUser;
	nodeRequest: IncomingMessage;
}

export type HttpLayer = (request: HarperRequest, next: (request: HarperRequest) => unknown) => unknown;

export interface Codec {
	deserialize(bytes: Buffer): unknown;
	serialize(value: unknown): unknown;
}

export interface HarperServer {
	config: Record<string, unknown>;
	hostname: string;
	/** The cluster's other nodes. */
	nodes?: { name: string }[];
	contentTypes: Map<string, Codec>;
	http(layer: HttpLayer, options: { port?: unknown; securePort?: unknown }): unknown;
	getUser(username: string, password: null, request: object): Promise<HarperUser | undefined>;
	operation(body: OperationBody, context: { user?: HarperUser }, authorize: boolean): Promise<unknown>;
	/** From Harper 5 on. */
	registerOperation?(operation: Operation): void;
}

/** A row may be a proxy, whose fields show only through `toJSON`. */
export type HarperRow<Row> = Row & { toJSON?(): Row };

/** A table's msgpackr encoder, which also decodes. */
export interface RowEncoder {
	encode(this: RowEncoder, ...args: unknown[]): unknown;
	randomAccessStructure?: boolean;
	shouldShareStructure?(): boolean;
}

export interface HarperTable<Row> {
	get(key: string): Promise<HarperRow<Row> | null | undefined>;
	put(row: Row): Promise<unknown>;
	delete(key: string): Promise<unknown>;
	search(query: object, context?: { user: HarperUser; authorize: true }): AsyncIterable<HarperRow<Row>>;
	primaryStore?: { encoder?: RowEncoder };
}

/** One of the operator's tables. */
export interface UserTable extends HarperTable<unknown> {
	databaseName: string;
	tableName: string;
	primaryKey: string;
	attributes: {
		name: string;
		type?: string;
		indexed?: unknown;
		relationship?: unknown;
		computed?: unknown;
	}[];
	prototype: { validate(record: unknown, patch: true): void };
	/** Whether a schema declares the table. */
	schemaDefined?: boolean;
	createdTimeProperty?: { name: string };
	updatedTimeProperty?: { name: string };
	primaryStore: {
		encoder?: RowEncoder;
		getEntry(key: unknown): { value?: Record<string, unknown> | null; version: number } | undefined;
		/** Runs `write` while no other thread can write to the database. */
		transaction(write: () => void): Promise<unknown>;
	};
	/** The stored attributes of the database's tables, by `TABLE/ATTRIBUTE`. */
	dbisDB: { getRange(range: { start: string; end: string }): Iterable<{ value: { name: string } }> };
	/** Settles when their indexes are built. */
	addAttributes(attributes: { name: string }[]): Promise<unknown>;
	patch(key: unknown, values: object, context: { user: HarperUser; timestamp: number }): Promise<unknown>;
}

export interface HarperTransaction {
	commit(): unknown;
	abort(): void;
}

export interface PluginOptions {
	server: HarperServer;
	ensureTable<Row>(this: void, definition: object): HarperTable<Row>;
	/** From the block that the plugin is mounted under. */
	package?: string;
}

/** It lacks the methods below the log level. */
export interface HarperLogger {
	withTag(tag: string): Partial<Record<'notify' | 'warn' | 'error', (line: string) => void>>;
}
