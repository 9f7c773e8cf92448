import { styleText } from 'node:util';
import { oneLine, printable } from '../../utility/text.ts';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';
/** A piece of a line. Styles are data, so that text can be escaped after it is put together and before it is coloured. */
export type Span = string | readonly [Style, string];

export function textOf(span: Span): string {
	return typeof span === 'string' ? span : span[1];
}

/** Everything that the command prints goes through here, where outside text loses its control characters. */
export class Output {
	readonly #stream: NodeJS.WriteStream;
	readonly #colour: boolean;

	constructor(stream: NodeJS.WriteStream) {
		this.#stream = stream;
		this.#colour = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
	}

	/** Leaves the line open, as for a question. */
	write(...spans: Span[]): void {
		this.#stream.write(spans.map((span) => this.#render(span)).join(''));
	}

	line(...spans: Span[]): void {
		this.#stream.write(`${spans.map((span) => this.#render(span)).join('')}\n`);
	}

	/** Outside text among our own lines. The margin keeps it from passing for one of them. */
	quote(text: string): void {
		const margin = this.#render(['dim', '| ']);
		this.text(text.trimEnd(), margin);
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

	#render(span: Span): string {
		const text = oneLine(textOf(span));
		return this.#colour && typeof span !== 'string' ? styleText(span[0], text, { validateStream: false }) : text;
	}
}

export const stdout = new Output(process.stdout);
export const stderr = new Output(process.stderr);

export function warn(message: string): void {
	stderr.line(['yellow', 'warning:'], ` ${message}`);
}
