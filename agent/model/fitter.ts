import { TOKENS_PER_BYTE, type Turn } from './tokens.ts';
import { View, type Budget } from './view.ts';

export interface Limits {
	contextTokens: number;
	replyTokens: number;
	/** The size of the system prompt and the tools. */
	fixedBytes: number;
}

/** For each budget: the part of the context that is kept for the reply, and the allowance for a low estimate. */
export const ROOMY = { replyShare: 1 / 4, margin: 1.2 };
export const TIGHT = { replyShare: 1 / 8, margin: 1.05 };

/** By a run's list of messages, which only grows. */
const fitters = new WeakMap<readonly Turn[], Fitter>();

/**
 * Goes through a conversation once, and fits it before each reply as it was fitted for that reply's request. So a view
 * depends on the stored messages and the limits alone: a later run, or a restart, sends the same start again.
 */
export class Fitter {
	readonly limits: Limits;
	/** The highest that a reply has stored. */
	tokensPerByte = TOKENS_PER_BYTE;
	readonly #view = new View();
	#read = 0;

	private constructor(limits: Limits) {
		this.limits = limits;
	}

	/** It reads only the messages that it has not seen. */
	static of(messages: readonly Turn[], limits: Limits): Fitter {
		let fitter = fitters.get(messages);
		if (!fitter || JSON.stringify(fitter.limits) !== JSON.stringify(limits)) {
			fitters.set(messages, (fitter = new Fitter(limits)));
		}
		for (; fitter.#read < messages.length; fitter.#read++) fitter.#add(messages[fitter.#read]!);
		return fitter;
	}

	budget(tokensPerByte = this.tokensPerByte): Budget {
		const { contextTokens, replyTokens, fixedBytes } = this.limits;
		const bytesWith = ({ replyShare, margin }: typeof ROOMY): number =>
			Math.floor((contextTokens - Math.min(replyTokens, contextTokens * replyShare)) / (tokensPerByte * margin)) -
			fixedBytes;
		return { roomy: bytesWith(ROOMY), tight: bytesWith(TIGHT) };
	}

	/** The view for the next request, which may fail. So nothing is settled until its reply is stored. */
	next(fitting: Turn['fitting']): View {
		return this.#fit(this.#view.copy(), fitting);
	}

	room(results: number): number {
		return this.#view.room(this.budget(), results);
	}

	#fit(view: View, { tokensPerByte = 0, withoutReasoning }: Turn['fitting'] = {}): View {
		view.fit(this.budget(Math.max(this.tokensPerByte, tokensPerByte)));
		if (withoutReasoning) view.dropReasoning();
		return view;
	}

	#add(message: Turn): void {
		if (message.role === 'assistant') {
			this.#fit(this.#view, message.fitting);
			this.tokensPerByte = Math.max(this.tokensPerByte, message.fitting?.tokensPerByte ?? 0);
		}
		this.#view.add(message);
	}
}
