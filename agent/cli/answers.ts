import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { stderr } from './output.ts';

/** Long enough for a terminal to hand over what was typed before the question. */
const TYPE_AHEAD_MS = 100;

/** Yes-or-no questions on standard input, which is left alone until the first. */
export class Answers {
	#lines: string[] | undefined;
	#ended = false;
	#wake: (() => void) | undefined;
	readonly #signal: AbortSignal;

	constructor(signal: AbortSignal) {
		this.#signal = signal;
		signal.addEventListener('abort', () => this.#wake?.());
	}

	/** True only for `y` or `yes`. The end of input and the signal both mean no. */
	async confirm(question: string): Promise<boolean> {
		const lines = (this.#lines ??= this.#open());
		if (process.stdin.isTTY) {
			// Whoever typed that had not seen this request.
			await delay(TYPE_AHEAD_MS);
			lines.length = 0;
		}
		stderr.write(['bold', question], ' [y/N] ');
		if (lines.length === 0 && !this.#ended && !this.#signal.aborted) {
			process.stdin.resume();
			await new Promise<void>((resolve) => (this.#wake = resolve));
		}
		const answer = lines.shift();
		if (answer === undefined || !process.stdin.isTTY) stderr.line();
		return /^y(?:es)?$/i.test(answer?.trim() ?? '');
	}

	#open(): string[] {
		const lines: string[] = [];
		createInterface({ input: process.stdin, terminal: false })
			.on('line', (line) => {
				lines.push(line);
				// A pipe may never end.
				if (!process.stdin.isTTY) process.stdin.pause();
				this.#wake?.();
			})
			.on('close', () => {
				this.#ended = true;
				this.#wake?.();
			});
		return lines;
	}
}
