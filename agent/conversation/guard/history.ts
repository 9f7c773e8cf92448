import type { Conversation } from '../../../utility/fetch/context.ts';
import type { GuardTables } from '../../../utility/gate/policy/tables.ts';
import { parseUrl } from '../../../utility/gate/url.ts';
import { HTTP_FETCH } from '../../../utility/hdbTerms.ts';
import { oneLine, shorten } from '../../../utility/text.ts';
import { valueAt } from '../../../utility/values.ts';
import { REGISTRY } from '../../tools/registryTable.ts';
import { resultOf, succeeded, wasDenied } from '../../tools/toolResult.ts';
import type { Approval, Message, ToolCall } from '../../types.ts';
import { FreeUrls } from './freeUrls.ts';

interface Stored {
	/** It only grows. */
	messages: readonly Message[];
	approvals: readonly Approval[];
}

const MAX_NAME_LENGTH = 300;

/** A tool message without a label was stored while the guard was off. */
function isConfidential({ role, confidential }: Message): boolean {
	return role === 'tool' ? confidential !== false : confidential === true;
}

/** Whether a call of `http_fetch` counts against a budget. A later page and a call by `ref` send nothing. */
export function spendsBudget(args: unknown): boolean {
	const [offset, url, ref] = ['offset', 'url', 'ref'].map((key) => valueAt(args, [key]));
	const laterPage = (typeof offset === 'number' || typeof offset === 'string') && Number(offset) > 0;
	return !laterPage && !(typeof ref === 'string' && !parseUrl(url));
}

/** Where the answer came from, ahead of any server that redirected there, whose name the model chose. */
function originsOf(message: Message, url: unknown): string {
	const origins = [valueAt(resultOf(message), ['finalUrl']), url].flatMap((each) => parseUrl(each)?.origin ?? []);
	return [...new Set(origins)].join(', by way of ');
}

/** An approver reads this, so it names only what exists: the arguments of a call that failed are the model's own text. */
function nameOfRead(message: Message, call: ToolCall | undefined): string {
	if (!call) return 'a confidential prompt';
	// Only a tool that ran gives a label.
	if (!succeeded(message)) return message.confidential ? `${call.name} (an error)` : 'a call that failed';
	const [database, table, url] = ['database', 'table', 'url'].map((key) => valueAt(call.arguments, [key]));
	const names = Object.hasOwn(REGISTRY, call.name) ? [database, table].filter((name) => typeof name === 'string') : [];
	const source = call.name === HTTP_FETCH && !message.kept ? originsOf(message, url) : names.join('.');
	return oneLine(shorten(source ? `${call.name} (${source})` : call.name, MAX_NAME_LENGTH));
}

/**
 * What the stored messages say about the next call. Nothing is kept elsewhere, so it holds across a restart.
 *
 * A call is judged by every result that ended before it starts, those of its own reply too. The model wrote it without
 * them, but a search that is slow only when a guess is right shows in when the request arrives.
 */
export class History implements Conversation {
	readonly #stored: Stored;
	readonly #freeUrls: FreeUrls;
	readonly #fetched = new Set<string>();
	readonly #otherReads = new Set<string>();
	#read: readonly string[] = [];
	readonly #fetches: unknown[] = [];
	#calls = 0;
	#sideTokens = 0;
	/** How many messages have been taken in, and the calls that the next ones answer. */
	#taken = 0;
	#open: ToolCall[] = [];

	constructor(stored: Stored, tables: GuardTables | undefined) {
		this.#stored = stored;
		this.#freeUrls = new FreeUrls(tables);
	}

	/** Fetches come last, since a model can reach one server by many names. */
	get read(): readonly string[] {
		const count = this.#current().#otherReads.size + this.#fetched.size;
		if (count > this.#read.length) this.#read = [...this.#otherReads, ...this.#fetched];
		return this.#read;
	}

	get trusted(): ReadonlyMap<string, string | undefined> {
		const trusting = this.#stored.approvals.filter(({ approved, trustHost }) => approved && trustHost);
		return new Map(trusting.map(({ host = '', resolvedBy }) => [host, resolvedBy]));
	}

	/** With those of its side conversations. */
	get calls(): number {
		return this.#current().#calls;
	}

	get sideTokens(): number {
		return this.#current().#sideTokens;
	}

	get freeUrls(): FreeUrls {
		return this.#current().#freeUrls;
	}

	/** The arguments of each earlier call of `http_fetch` that may have been sent. */
	earlierFetches(): Iterable<unknown> {
		return this.#current().#fetches;
	}

	frees(url: string): ReturnType<Conversation['frees']> {
		return this.freeUrls.basesOf([url])[0];
	}

	#current(): this {
		const { messages } = this.#stored;
		while (this.#taken < messages.length) this.#take(messages[this.#taken++]!);
		return this;
	}

	#take(message: Message): void {
		// Calls and results pair by position, since a model may repeat an id.
		if (message.role !== 'tool') this.#open = [...(message.toolCalls ?? [])];
		const call = message.role === 'tool' ? this.#open.shift() : undefined;
		// The label comes first, so that no failure in reading the model's arguments can lose it.
		const reads = call?.name === HTTP_FETCH ? this.#fetched : this.#otherReads;
		if (isConfidential(message)) reads.add(nameOfRead(message, call));
		if (call?.name === HTTP_FETCH && !message.kept && spendsBudget(call.arguments)) this.#calls++;
		if (call?.name === HTTP_FETCH && !wasDenied(message)) this.#fetches.push(call.arguments);
		this.#calls += message.side?.calls ?? 0;
		this.#sideTokens += message.side?.tokens ?? 0;
		this.#freeUrls.take(message, call);
	}
}
