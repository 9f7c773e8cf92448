import type { Model } from './client.ts';
import { isOutage, ModelError } from './modelError.ts';
import type { Reply } from './reply.ts';
import type { ModelRequest } from './request.ts';

export interface NamedModel {
	name: string;
	model: Model;
}

/** While another entry may answer, a failing one gets little time. */
const HURRIED = { maxRetries: 1, maxWaitMs: 5000 };
/** An entry that has failed is asked last for this long, so that each turn does not wait for it again. */
const COOLDOWN_MS = 60_000;

/**
 * Asks the next entry when one has an outage. What one server refuses for its content is not taken to another.
 *
 * @param entries The chosen one, and then its own `fallback`. As in Harper 5, theirs are not followed, so none can loop.
 */
export function withFallback(entries: readonly [NamedModel, ...NamedModel[]]): Model {
	const [primary] = entries;
	const failedAt = new Map<NamedModel, number>();
	const isCooling = (entry: NamedModel): boolean =>
		performance.now() - (failedAt.get(entry) ?? -Infinity) < COOLDOWN_MS;
	const inOrder = (): NamedModel[] => entries.toSorted((one, other) => +isCooling(one) - +isCooling(other));

	async function reply(request: ModelRequest): Promise<Reply> {
		const failures = new Map<NamedModel, ModelError>();
		async function ask(entry: NamedModel, limits: Partial<ModelRequest>): Promise<Reply | undefined> {
			const cause = [...failures.values()].at(-1)?.code;
			if (cause) request.onWait?.({ reason: 'fallback', model: entry.name, cause });
			try {
				const answer = await entry.model.reply({ ...request, ...limits });
				failedAt.delete(entry);
				return entry === primary ? answer : { ...answer, model: entry.name };
			} catch (error) {
				if (request.signal.aborted || !(error instanceof ModelError) || !isOutage(error.code)) throw error;
				failures.set(entry, error);
				failedAt.set(entry, performance.now());
				return undefined;
			}
		}

		for (const entry of inOrder()) {
			const answer = await ask(entry, HURRIED);
			if (answer) return answer;
		}
		// With nothing else left, a rate limit is waited out as it would be without a fallback.
		const busy = entries.find((entry) => failures.get(entry)?.code === 'model_busy');
		const answer = busy && (await ask(busy, {}));
		if (answer) return answer;

		const errors = entries.map((entry) => failures.get(entry)!);
		const joined = (key: 'message' | 'summary'): string => errors.map((error) => error[key]).join('; as a fallback, ');
		throw new ModelError(errors[0]!.code, joined('message'), { status: errors[0]!.status, summary: joined('summary') });
	}

	return {
		priced: entries.every(({ model }) => model.priced),
		get quirks() {
			return primary.model.quirks;
		},
		room: (request, results) => inOrder()[0]!.model.room(request, results),
		reply,
	};
}
