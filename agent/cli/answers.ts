import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import type { Shell } from './shell.ts';

/** Long enough for a terminal to hand over what was typed before the question. */
const TYPE_AHEAD_MS = 100;

export function isYes(answer: string | undefined): boolean {
	return answer === 'y' || answer === 'yes';
}

export function isAll(answer: string | undefined): boolean {
	return answer === 'a' || answer === 'all';
}

/** Questions on standard input, which is left alone until the first. */
export class Answers {
	#lines: string[] | undefined;
	#ended = false;
	#wake: (() => void) | undefined;
	readonly #shell: Shell;
	readonly #signal: AbortSignal | undefined;

	constructor(shell: Shell, signal?: AbortSignal) {
		this.#shell = shell;
		this.#signal = signal;
		signal?.addEventListener('abort', () => this.#wake?.());
	}

	/** The answer in lower case. The end of input and the signal both give none. */
	async ask(question: string, choices: string): Promise<string | undefined> {
		const { stdin, stderr } = this.#shell;
		const lines = (this.#lines ??= this.#open());
		if (stdin.isTTY) {
			// Whoever typed that had not seen this request.
			await delay(TYPE_AHEAD_MS);
			lines.length = 0;
		}
		stderr.write(['bold', question], ` ${choices} `);
		if (lines.length === 0 && !this.#ended && !this.#signal?.aborted) {
			stdin.resume();
			await new Promise<void>((resolve) => (this.#wake = resolve));
		}
		const answer = lines.shift();
		if (answer === undefined || !stdin.isTTY) stderr.line();
		return answer?.trim().toLowerCase();
	}

	#open(): string[] {
		const { stdin } = this.#shell;
		const lines: string[] = [];
		this.#ended = stdin.readableEnded;
		createInterface({ input: stdin, terminal: false })
			.on('line', (line) => {
				lines.push(line);
				// A pipe may never end.
				if (!stdin.isTTY) stdin.pause();
				this.#wake?.();
			})
			.on('close', () => {
				this.#ended = true;
				this.#wake?.();
			});
		return lines;
	}
}
