import { createHash } from 'node:crypto';
import { Queue } from '../../utility/queue.ts';
import { OperationError } from '../host.ts';
import type { Message } from './rows.ts';
import type { Session, SessionStore } from './session.ts';
import { entryId, FORMAT_VERSION, type PromptKey } from './sessionTables.ts';

export interface KeyedPrompt {
	user: string;
	/** The conversation that it continues. */
	id: string | undefined;
	message: Pick<Message, 'content' | 'confidential' | 'retry'> & { idempotencyKey: string };
}

/** Stores the prompt and gives its conversation's id. It awaits `reserve` just before it changes the conversation. */
type Begin = (reserve: (session: Session) => Promise<void>) => Promise<string>;

function isSame(stored: Message, { session_id, position }: PromptKey, { id, message }: KeyedPrompt): boolean {
	const samePlace = id === undefined ? position === 0 : id === session_id;
	return samePlace && (['content', 'confidential', 'retry'] as const).every((key) => stored[key] === message[key]);
}

/**
 * Makes a repeated prompt harmless. A key's row says where its prompt will be, and is written first. Only the prompt
 * in that place shows that it was taken, so a failure between the two writes neither loses it nor lets it run twice.
 */
export class PromptKeys {
	readonly #store: SessionStore;
	readonly #queue = new Queue();

	constructor(store: SessionStore) {
		this.#store = store;
	}

	once(prompt: KeyedPrompt, begin: Begin): Promise<string> {
		const { promptKeys } = this.#store.tables;
		const { idempotencyKey } = prompt.message;
		const id = createHash('sha256')
			.update(JSON.stringify([prompt.user, idempotencyKey]))
			.digest('hex');
		return this.#queue.run(id, async () => {
			const row = await promptKeys.get(id);
			const stored = row && (await this.#promptAt(row));
			if (!row || stored?.idempotencyKey !== idempotencyKey) {
				return begin(({ id: session_id, messages }) =>
					promptKeys.put({ id, version: FORMAT_VERSION, session_id, position: messages.length })
				);
			}
			if (isSame(stored, row, prompt)) return row.session_id;
			const code = 'idempotency_key_reused';
			throw new OperationError(422, 'that idempotency_key was used for another prompt; give each its own', { code });
		});
	}

	async #promptAt({ session_id, position }: PromptKey): Promise<Message | undefined> {
		const entry = await this.#store.tables.entries.get(entryId(session_id, 'messages', position));
		return entry && JSON.parse(entry.json);
	}
}
