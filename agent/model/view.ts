import {
	FILTERED,
	NO_REPLY,
	PLACEHOLDER_BYTES,
	PROMPT_LEFT_OUT,
	REPLIES_LEFT_OUT,
	SEND_DATA,
	shortened,
} from './placeholders.ts';
import { bytesOf, bytesOfTurn, type Turn } from './tokens.ts';

/** The bytes that the messages of a request may take. */
export interface ByteBudget {
	/** Leaves the reply ample room. Text is shortened to stay within this. */
	roomy: number;
	/** Whole replies are left out to stay well within this. */
	tight: number;
}

/** Enough for a result to say what it is, and how to read on. */
const MIN_RESULT_BYTES = 1024;
// Each step frees much of the room beside the prompts, so that many requests follow that only add to the one before.
/** Of the roomy budget: the newest results, which a step leaves whole. */
const KEPT_RESULTS = 1 / 4;
/** Of the tight budget: when earlier replies still take `above`, a step leaves out the oldest, down to `to`. */
const KEPT_REPLIES = { above: 0.55, to: 0.35 };

/** What the model sees of a conversation. The messages that it is given stay as they are. */
export class ContextView {
	turns: Turn[] = [];
	bytes = 0;

	copy(): ContextView {
		return Object.assign(new ContextView(), { turns: [...this.turns], bytes: this.bytes });
	}

	/** Strict servers want a reply before each later prompt, and no empty one. A run that was cut short leaves none. */
	add(message: Turn): void {
		const { role, toolCalls, content, kind } = message;
		const last = this.turns.at(-1);
		if (last?.kind === 'instructions' && role === 'user') {
			this.add(SEND_DATA);
			return this.add(message);
		}
		if (kind !== undefined && last?.role === 'user') {
			this.bytes -= bytesOfTurn(this.turns.pop()!);
			return this.add({ role, content: `${last.content}\n\n${content}` });
		}
		if (role === 'user' && (last?.role ?? 'assistant') !== 'assistant') this.add(NO_REPLY);
		const turn = role === 'assistant' && !toolCalls && content.trim() === '' ? NO_REPLY : message;
		this.turns.push(turn);
		this.bytes += bytesOfTurn(turn);
	}

	/** Afterwards it is over the budget only when the prompts and the latest calls are. */
	compact({ roomy, tight }: ByteBudget): void {
		if (this.bytes <= roomy) return;
		this.#leaveOutFailedPrompts(roomy);
		const prompts = this.turns.filter(({ role }) => role === 'user');
		const fixed = bytesOf(prompts) + prompts.length * bytesOfTurn(REPLIES_LEFT_OUT);
		const latest = bytesOf(this.turns.slice(this.#latest));
		const kept = (roomy - fixed) * KEPT_RESULTS - latest;
		this.#shortenEarlier('tool', kept > 0 ? this.bytes - this.#spareResultBytes + kept : 0);
		const share = (part: number): number => fixed + (tight - fixed) * part + latest;
		if (this.bytes > share(KEPT_REPLIES.above)) this.#reduceReplies(share(KEPT_REPLIES.to));

		this.#shortenEarlier('tool', roomy);
		this.#shortenLatestResults(roomy, MIN_RESULT_BYTES);
		this.#reduceReplies(tight);
		this.#shortenLatestResults(tight, 0);
	}

	/**
	 * Leaves out what lies between the last whole reply and the latest prompt. A content filter has accepted all before
	 * that, and what it refused since would otherwise fail every later prompt too. False when there is nothing there.
	 */
	dropUnanswered(): boolean {
		const latest = this.turns.length - 1;
		if (this.turns[latest]?.role !== 'user') return false;
		const answered = this.turns.findLastIndex(
			(turn) => turn.role === 'assistant' && turn !== NO_REPLY && !turn.incomplete
		);
		for (let index = answered + 1; index < latest; index++) {
			const turn = this.turns[index]!;
			this.turns[index] = turn.role === 'assistant' ? NO_REPLY : { ...turn, content: FILTERED };
		}
		this.bytes = bytesOf(this.turns);
		return answered + 1 < latest;
	}

	dropReasoning(): void {
		this.turns = this.turns.map((turn) => {
			if (!turn.echo && !turn.toolCalls?.some(({ echo }) => echo)) return turn;
			return { ...turn, echo: undefined, toolCalls: turn.toolCalls?.map((call) => ({ ...call, echo: undefined })) };
		});
		this.bytes = bytesOf(this.turns);
	}

	/** The bytes for each of the results that are still to come. A page may push older results out of half of the room. */
	room({ roomy }: ByteBudget, results: number): number {
		if (roomy === Infinity) return Infinity;
		const free = roomy - this.bytes;
		const toolCallId = this.turns[this.#latest - 1]?.toolCalls?.[0]?.id;
		const frame = bytesOfTurn({ role: 'tool', content: '', toolCallId });
		return Math.max(
			MIN_RESULT_BYTES,
			Math.floor(Math.max(free, (free + this.#spareResultBytes) / 2) / results) - frame
		);
	}

	/** Where the results of the latest reply start. Without any, where the latest prompt ends. */
	get #latest(): number {
		return this.turns.findLastIndex(({ role }) => role !== 'tool') + 1;
	}

	/** The least that shortening all earlier results would save. */
	get #spareResultBytes(): number {
		const results = this.turns.slice(0, this.#latest).filter(({ role }) => role === 'tool');
		return results.reduce((sum, { content }) => sum + Math.max(0, Buffer.byteLength(content) - PLACEHOLDER_BYTES), 0);
	}

	#replace(index: number, turn: Turn): void {
		const saved = bytesOfTurn(this.turns[index]!) - bytesOfTurn(turn);
		if (saved <= 0) return;
		this.turns[index] = turn;
		this.bytes -= saved;
	}

	/** A prompt that failed for its length is stored like any other, and must not fail those that follow it. */
	#leaveOutFailedPrompts(target: number): void {
		let bytes = bytesOf(this.turns.filter(({ role }) => role === 'user'));
		const failed = [...this.turns.entries()]
			.filter(([index, { role }]) => role === 'user' && this.turns[index + 1] === NO_REPLY)
			.sort(([, one], [, other]) => other.content.length - one.content.length);
		for (const [index, prompt] of failed) {
			if (bytes <= target) return;
			this.#replace(index, PROMPT_LEFT_OUT);
			bytes -= bytesOfTurn(prompt) - bytesOfTurn(this.turns[index]!);
		}
	}

	/** What is no longer than a placeholder stays, so the start of the conversation settles for good. */
	#shortenEarlier(role: Turn['role'], target: number): void {
		const end = this.#latest - 1;
		for (let index = 0; index < end && this.bytes > target; index++) {
			const turn = this.turns[index]!;
			const bytes = turn.role === role ? Buffer.byteLength(turn.content) : 0;
			if (bytes > PLACEHOLDER_BYTES) this.#replace(index, shortened(turn, bytes - (this.bytes - target)));
		}
	}

	/** The model has not read these yet, so they share what room there is. */
	#shortenLatestResults(target: number, floor: number): void {
		const start = this.#latest;
		const results = [...this.turns.slice(start).entries()]
			.map(([offset, { content }]) => ({ index: start + offset, bytes: Buffer.byteLength(content) }))
			.sort((one, other) => one.bytes - other.bytes);
		let room = target - this.bytes + results.reduce((sum, { bytes }) => sum + bytes, 0);
		for (const [position, { index, bytes }] of results.entries()) {
			const share = Math.max(floor, Math.floor(room / (results.length - position)));
			if (bytes > share) this.#replace(index, shortened(this.turns[index]!, share));
			room -= Math.min(bytes, share);
		}
	}

	/** Shortens the oldest replies, then leaves them out, each with its results. Prompts and the latest reply stay. */
	#reduceReplies(target: number): void {
		this.#shortenEarlier('assistant', target);
		if (this.bytes <= target) return;
		const end = this.#latest - 1;
		const kept: Turn[] = [];
		let { bytes } = this;
		let index = 0;
		for (; index < end && (bytes > target || this.turns[index]!.role === 'tool'); index++) {
			const turn = this.turns[index]!;
			const afterPrompt = kept.at(-1)?.role === 'user';
			if (turn.role === 'user' || ([NO_REPLY, SEND_DATA].includes(turn) && afterPrompt)) kept.push(turn);
			else {
				bytes -= bytesOfTurn(turn) - (afterPrompt ? bytesOfTurn(REPLIES_LEFT_OUT) : 0);
				if (afterPrompt) kept.push(REPLIES_LEFT_OUT);
			}
		}
		const rest = this.turns.slice(index);
		// Two replies in a row are out of order too.
		if (kept.at(-1) === REPLIES_LEFT_OUT && rest[0]?.role === 'assistant') {
			kept.pop();
			rest[0] = { ...rest[0], content: `${REPLIES_LEFT_OUT.content}\n${rest[0].content}` };
		}
		this.turns = [...kept, ...rest];
		this.bytes = bytesOf(this.turns);
	}
}
