import { START, step, type GuardState } from '../../../utility/gate/guard/step.ts';
import type { GuardTables } from '../../../utility/gate/policy/tables.ts';
import { parseUrl } from '../../../utility/gate/policy/url.ts';
import { HTTP_FETCH } from '../../../utility/hdbTerms.ts';
import { valueAt } from '../../../utility/values.ts';
import { neverRan } from '../../tools/toolResult.ts';
import type { Message } from '../rows.ts';
import type { ToolCall } from '../../model/message.ts';
import type { Session } from '../session.ts';
import { eventOfAnswer, eventOfMessage, isConfidential } from './events.ts';
import { ReadNames } from './readNames.ts';

/** Whether a call of `http_fetch` counts against a budget. A later page and a call by `ref` send nothing. */
export function spendsBudget(args: unknown): boolean {
	const [offset, url, ref] = ['offset', 'url', 'ref'].map((key) => valueAt(args, [key]));
	const laterPage = (typeof offset === 'number' || typeof offset === 'string') && Number(offset) > 0;
	return !laterPage && !(typeof ref === 'string' && !parseUrl(url));
}

/**
 * Folds `step` over a conversation's stored rows. Nothing is kept elsewhere, so it holds across a restart.
 *
 * A call is judged by every result that ended before it starts, those of its own reply too. The model wrote it without
 * them, but a search that is slow only when a guess is right shows in when the request arrives.
 */
export class History {
	readonly #session: Session;
	readonly #tables: GuardTables | undefined;
	readonly #names = new ReadNames();
	readonly #fetches: unknown[] = [];
	#state = START;
	#calls = 0;
	/** What has been taken in, and the calls that the next messages answer. */
	#messages = 0;
	readonly #answers = new Set<string>();
	#open: ToolCall[] = [];

	constructor(session: Session, tables: GuardTables | undefined) {
		this.#session = session;
		this.#tables = tables;
	}

	get state(): GuardState {
		return this.#current().#state;
	}

	/** With those of its side conversations. */
	get calls(): number {
		return this.#current().#calls;
	}

	read(): string[] {
		return this.#current().#names.list();
	}

	earlierFetches(): Iterable<unknown> {
		return this.#current().#fetches;
	}

	#current(): this {
		const { messages, approvals } = this.#session;
		const answers = approvals.filter(({ resolved, id }) => resolved && !this.#answers.has(id));
		for (;;) {
			while (answers[0] && (answers[0].position ?? 0) <= this.#messages) {
				const answer = answers.shift()!;
				this.#state = step(this.#state, eventOfAnswer(answer, this.#messages));
				this.#answers.add(answer.id);
			}
			if (this.#messages === messages.length) return this;
			this.#take(messages[this.#messages]!);
		}
	}

	#take(message: Message): void {
		// Calls and results pair by position, since a model may repeat an id.
		const call = message.role === 'tool' ? this.#open[0] : undefined;
		const event = eventOfMessage(message, call, this.#tables);
		if (event) this.#state = step(this.#state, event);
		if (isConfidential(message)) this.#names.add(message, call);
		const fetched = call?.name === HTTP_FETCH;
		if (message.kind === 'page' || (fetched && !message.kept && spendsBudget(call.arguments))) this.#calls++;
		if (fetched && !neverRan(message)) this.#fetches.push(call.arguments);
		this.#calls += message.side?.calls ?? 0;
		this.#open = message.role === 'tool' ? this.#open.slice(1) : (message.toolCalls ?? []);
		this.#messages++;
	}
}
