import { bytesOf, bytesOfTurn, type Turn } from './tokens.ts';

/** The bytes that the messages of a request may take. */
export interface Budget {
	/** Leaves the reply ample room. Text is shortened to stay within this. */
	roomy: number;
	/** Whole replies are left out only to stay within this. */
	tight: number;
}

/** Enough for a result to say what it is, and how to read on. */
const MIN_RESULT_BYTES = 1024;

const NO_REPLY: Turn = { role: 'assistant', content: '[The run ended without a reply.]' };
const PROMPT_LEFT_OUT = '[This prompt is left out: it is too long for the context.]';
const REPLIES_LEFT_OUT = '[Earlier replies and their tool results are left out, to fit the context.]';

/** Strict servers want a reply before each later prompt, and no empty one. A run that was cut short leaves none. */
export function inStrictOrder(messages: readonly Turn[]): Turn[] {
	return messages.flatMap((message, index) => {
		if (message.role === 'assistant' && !message.toolCalls && message.content.trim() === '') return NO_REPLY;
		const unanswered = message.role !== 'assistant' && messages[index + 1]?.role === 'user';
		return unanswered ? [message, NO_REPLY] : message;
	});
}

function shortened(turn: Turn, bytes: number): Turn {
	const notice = `[Shortened to fit the context. It had ${turn.content.length} characters.]`;
	const start = new Uint8Array(Math.max(0, bytes - notice.length - 1));
	const { read } = new TextEncoder().encodeInto(turn.content, start);
	return { ...turn, content: read > 0 ? `${notice}\n${turn.content.slice(0, read)}` : notice };
}

/** A conversation that is being made smaller. The messages that it was given stay as they are. */
class View {
	turns: Turn[];
	bytes: number;
	readonly #whole: readonly Turn[];

	constructor(turns: readonly Turn[]) {
		this.#whole = turns;
		this.turns = [...turns];
		this.bytes = bytesOf(turns);
	}

	/** Where the results of the latest reply start. Without any, where the latest prompt ends. */
	get #latest(): number {
		return this.turns.findLastIndex(({ role }) => role !== 'tool') + 1;
	}

	#replace(index: number, turn: Turn): void {
		const saved = bytesOfTurn(this.turns[index]!) - bytesOfTurn(turn);
		if (saved <= 0) return;
		this.turns[index] = turn;
		this.bytes -= saved;
	}

	/** A prompt that failed for its length is stored like any other, and must not fail those that follow it. */
	leaveOutFailedPrompts(target: number): void {
		let bytes = bytesOf(this.turns.filter(({ role }) => role === 'user'));
		const failed = [...this.turns.entries()]
			.filter(([index, { role }]) => role === 'user' && this.turns[index + 1] === NO_REPLY)
			.sort(([, one], [, other]) => other.content.length - one.content.length);
		for (const [index, prompt] of failed) {
			if (bytes <= target) return;
			this.#replace(index, { role: 'user', content: PROMPT_LEFT_OUT });
			bytes -= bytesOfTurn(prompt) - bytesOfTurn(this.turns[index]!);
		}
	}

	shortenEarlier(role: Turn['role'], target: number): void {
		const end = this.#latest - 1;
		for (let index = 0; index < end && this.bytes > target; index++) {
			const turn = this.turns[index]!;
			if (turn.role !== role) continue;
			this.#replace(index, shortened(turn, Buffer.byteLength(turn.content) - (this.bytes - target)));
		}
	}

	/** The model has not read these yet, so they share what room there is. */
	shortenLatestResults(target: number, floor: number): void {
		const start = this.#latest;
		const results = [...this.turns.slice(start).entries()]
			.map(([offset, { content }]) => ({ index: start + offset, bytes: Buffer.byteLength(content) }))
			.sort((one, other) => one.bytes - other.bytes);
		let room = target - this.bytes + results.reduce((sum, { bytes }) => sum + bytes, 0);
		for (const [position, { index, bytes }] of results.entries()) {
			const share = Math.max(floor, Math.floor(room / (results.length - position)));
			if (bytes > share) this.#replace(index, shortened(this.#whole.at(index - this.turns.length)!, share));
			room -= Math.min(bytes, share);
		}
	}

	/** A call goes only together with its result. Prompts stay, and so does the latest reply. */
	leaveOutOldestReplies(target: number): void {
		const end = this.#latest - 1;
		const notice: Turn = { role: 'assistant', content: REPLIES_LEFT_OUT };
		const kept: Turn[] = [];
		let { bytes } = this;
		let index = 0;
		for (; index < end && (bytes > target || this.turns[index]!.role === 'tool'); index++) {
			const turn = this.turns[index]!;
			if (turn.role === 'user') kept.push(turn);
			else bytes -= bytesOfTurn(turn);
			if (turn.role !== 'user' && kept.at(-1) !== notice) {
				kept.push(notice);
				bytes += bytesOfTurn(notice);
			}
		}
		const rest = this.turns.slice(index);
		// Two replies in a row are out of order too.
		if (kept.at(-1) === notice && rest[0]?.role === 'assistant') {
			kept.pop();
			rest[0] = { ...rest[0], content: `${REPLIES_LEFT_OUT}\n${rest[0].content}` };
		}
		this.turns = [...kept, ...rest];
		this.bytes = bytesOf(this.turns);
	}
}

/** What the model sees of a conversation. It is over the budget only when the prompts and the latest calls are. */
export function fitted(messages: readonly Turn[], { roomy, tight }: Budget): Turn[] {
	const view = new View(inStrictOrder(messages));
	if (view.bytes <= roomy) return view.turns;
	view.leaveOutFailedPrompts(roomy);
	view.shortenEarlier('tool', roomy);
	view.shortenLatestResults(roomy, MIN_RESULT_BYTES);
	view.shortenEarlier('assistant', tight);
	view.leaveOutOldestReplies(tight);
	view.shortenLatestResults(tight, 0);
	return view.turns;
}

/** The bytes for each of the results that are still to come. A page may push older results out of half of the room. */
export function roomForResults(messages: readonly Turn[], { roomy }: Budget, results: number): number {
	const view = new View(inStrictOrder(messages));
	view.leaveOutFailedPrompts(roomy);
	const free = roomy - view.bytes;
	view.shortenEarlier('tool', 0);
	const frame = bytesOfTurn({ role: 'tool', content: '', toolCallId: messages.at(-1)?.toolCalls?.[0]?.id });
	return Math.max(MIN_RESULT_BYTES, Math.floor(Math.max(free, (roomy - view.bytes) / 2) / results) - frame);
}
