import type { Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { styleText } from 'node:util';
import type { Variables } from '../../utility/config/variables.ts';
import { oneLine, printable } from '../../utility/text.ts';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';
/** A piece of a line. Styles are data, so that text can be escaped after it is put together and before it is coloured. */
export type Span = string | readonly [Style, string];

/** How much of a log may wait for a reader that has stopped reading. */
const MAX_BACKLOG = 4 * 1024 * 1024;
const LOG_FLUSH_MS = 1000;

export function textOf(span: Span): string {
	return typeof span === 'string' ? span : span[1];
}

/** Cuts a line into rows that fit. Any character outside ASCII may be two columns wide. */
function wrap(line: string, columns: number): string[] {
	const rows: string[] = [];
	let [row, used] = ['', 0];
	for (const character of line) {
		const width = character < '\x80' ? 1 : 2;
		if (used + width > columns) {
			rows.push(row);
			[row, used] = ['', 0];
		}
		row += character;
		used += width;
	}
	return [...rows, row];
}

/** Everything that the command prints goes through here, where outside text loses its control characters. */
export class Output {
	readonly #stream: Writable & { columns?: number };
	readonly isTerminal: boolean;
	readonly #colour: boolean;
	#hasStatus = false;
	#isLog = false;
	#closed = false;

	constructor(stream: Writable & { isTTY?: boolean }, { NO_COLOR, TERM }: Variables) {
		this.#stream = stream;
		this.isTerminal = stream.isTTY === true && TERM !== 'dumb';
		this.#colour = this.isTerminal && !NO_COLOR;
		stream.on('error', () => (this.#closed = true));
	}

	get stalled(): boolean {
		return this.#stream.writableLength > MAX_BACKLOG;
	}

	/** Waits for the reader to take what has been written. False when it has left. */
	flushed(): Promise<boolean> {
		const written = new Promise<boolean>((resolve) =>
			this.#stream.write('', (error) => resolve(!error && !this.#closed))
		);
		return this.#isLog ? Promise.race([written, delay(LOG_FLUSH_MS, false, { ref: false })]) : written;
	}

	/** Leaves the line open, as for a question. */
	write(...spans: Span[]): void {
		this.#stream.write(spans.map((span) => this.#render(span)).join(''));
	}

	/** A line on a terminal that the next one replaces. */
	status(text: string): void {
		const fitted = oneLine(text).slice(0, (this.#stream.columns || Infinity) - 1);
		this.#stream.write(`${this.#hasStatus ? '\r\u001b[K' : ''}${fitted}`);
		this.#hasStatus = text !== '';
	}

	line(...spans: Span[]): void {
		if (this.#hasStatus) this.status('');
		this.#stream.write(`${spans.map((span) => this.#render(span)).join('')}\n`);
	}

	/** Outside text among our own lines. The margin keeps it from passing for one of them. */
	quote(text: string): void {
		const margin = this.#render(['dim', '| ']);
		this.text(text.trimEnd(), margin);
	}

	/** Lines that have been spelled out. One that a terminal would wrap goes on after `+ `, so every row has a margin. */
	quoteLines(lines: readonly string[]): void {
		const { columns } = this.#stream;
		for (const line of lines) {
			const rows = columns ? wrap(line, columns - 2) : [line];
			for (const [index, row] of rows.entries()) this.line(['dim', index === 0 ? '| ' : '+ '], row);
		}
	}

	/** Outside text that has the stream to itself. */
	text(text: string, margin = ''): void {
		if (text === '') return;
		const lines = printable(text).replace(/\n$/, '');
		this.#stream.write(`${margin}${lines.replaceAll('\n', `\n${margin}`)}\n`);
	}

	json(value: unknown): void {
		this.text(JSON.stringify(value, undefined, 2));
	}

	jsonLine(value: unknown): void {
		this.line(JSON.stringify(value));
	}

	/** A server's line, which nobody may be reading. False when it was dropped, as the output is stalled. */
	log(entry: object): boolean {
		this.#isLog = true;
		if (this.stalled) return false;
		this.jsonLine(entry);
		return true;
	}

	warn(message: string): void {
		this.line(['yellow', 'warning:'], ` ${message}`);
	}

	error(message: string): void {
		this.line(['red', 'error:'], ` ${message}`);
	}

	#render(span: Span): string {
		const text = oneLine(textOf(span));
		return this.#colour && typeof span !== 'string' ? styleText(span[0], text, { validateStream: false }) : text;
	}
}
