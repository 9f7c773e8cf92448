import { TOKENS_PER_BYTE, type Turn } from './tokens.ts';
import { ContextView, type ByteBudget } from './view.ts';

/** A reply stores it as `fitting`. */
export type Compaction = NonNullable<Turn['fitting']>;

export interface ContextLimits {
	contextTokens: number;
	replyTokens: number;
	/** The size of the system prompt and the tools. */
	fixedBytes: number;
}

/** For each budget: the part of the context that is kept for the reply, and the allowance for a low estimate. */
export const ROOMY = { replyShare: 1 / 4, margin: 1.2 };
export const TIGHT = { replyShare: 1 / 8, margin: 1.05 };

/** By a run's list of messages, which only grows. */
const compactors = new WeakMap<readonly Turn[], Compactor>();

/**
 * Goes through a conversation once, and compacts it before each reply as it was compacted for that reply's request. So a view
 * depends on the stored messages and the limits alone: a later run, or a restart, sends the same start again.
 */
export class Compactor {
	readonly limits: ContextLimits;
	/** The highest that a reply has stored. */
	tokensPerByte = TOKENS_PER_BYTE;
	readonly #view = new ContextView();
	#read = 0;

	private constructor(limits: ContextLimits) {
		this.limits = limits;
	}

	/** It reads only the messages that it has not seen. */
	static of(messages: readonly Turn[], limits: ContextLimits): Compactor {
		let compactor = compactors.get(messages);
		if (!compactor || JSON.stringify(compactor.limits) !== JSON.stringify(limits)) {
			compactors.set(messages, (compactor = new Compactor(limits)));
		}
		for (; compactor.#read < messages.length; compactor.#read++) compactor.#add(messages[compactor.#read]!);
		return compactor;
	}

	budget(tokensPerByte = this.tokensPerByte): ByteBudget {
		const { contextTokens, replyTokens, fixedBytes } = this.limits;
		const bytesWith = ({ replyShare, margin }: typeof ROOMY): number =>
			Math.floor((contextTokens - Math.min(replyTokens, contextTokens * replyShare)) / (tokensPerByte * margin)) -
			fixedBytes;
		return { roomy: bytesWith(ROOMY), tight: bytesWith(TIGHT) };
	}

	/** The view for the next request, which may fail. So nothing is settled until its reply is stored. */
	next(compaction: Compaction): ContextView {
		return this.#compact(this.#view.copy(), compaction);
	}

	room(results: number): number {
		return this.#view.room(this.budget(), results);
	}

	#compact(
		view: ContextView,
		{ tokensPerByte = 0, withoutReasoning, withoutUnanswered }: Compaction = {}
	): ContextView {
		if (withoutUnanswered) view.dropUnanswered();
		view.compact(this.budget(Math.max(this.tokensPerByte, tokensPerByte)));
		if (withoutReasoning) view.dropReasoning();
		return view;
	}

	#add(message: Turn): void {
		if (message.role === 'assistant') {
			this.#compact(this.#view, message.fitting);
			this.tokensPerByte = Math.max(this.tokensPerByte, message.fitting?.tokensPerByte ?? 0);
		}
		this.#view.add(message);
	}
}
