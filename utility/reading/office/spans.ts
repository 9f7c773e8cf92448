import { END, type Element } from '../html/elements.ts';
import { LineWriter, type Mark } from '../html/lineWriter.ts';
import { marksAround } from '../html/superscripts.ts';
import { drawnText } from './symbols.ts';
import type { Gap, Span } from './types.ts';

const BOLD: Mark = { opener: '**', closer: '**' };
const ITALIC: Mark = { opener: '*', closer: '*' };
const STRIKE: Mark = { opener: '~~', closer: '~~' };
const PLACEHOLDER: Mark = { opener: '(placeholder, not filled in: ', closer: ')' };

/** Where text stands. A sheet's is data, such as `A*2` or `[none]`, and gets no escapes but the pipe's. */
export type Place = 'paragraph' | 'cell' | 'sheet';

interface Output {
	markdown: boolean;
	link(href: string | undefined, text: string): Mark | undefined;
	note(gap: Gap): void;
}

/** Without what is hidden, as their fonts draw them, and with a raised number that was typed in pieces as one. */
function shownOf(spans: readonly Span[], output: Output): Span[] {
	const shown: Span[] = [];
	for (const span of spans) {
		if (span.hidden && /\S/.test(span.text)) output.note('hiddenText');
		if (span.hidden || span.text === '') continue;
		const text = span.verbatim ? span.text : drawnText(span.text, span.font, () => output.note('unknownSymbol'));
		const last = shown.at(-1);
		const joins = span.script && last?.script === span.script && last.strike === span.strike;
		if (joins && !last.verbatim && !span.verbatim) last.text += text;
		else shown.push({ ...span, text });
	}
	return shown;
}

const textOf = (spans: readonly Span[]): string =>
	spans.map((span, index) => (span.script ? raised(spans, index) : span.text)).join('');

/** With the marks that a web page's would get. */
function raised(spans: readonly Span[], index: number): string {
	const { text, script } = spans[index]!;
	const element: Element = { name: '', kind: script!, block: false };
	const [before, after] = marksAround(
		[spans[index - 1]?.text ?? '', element, text, END, spans[index + 1]?.text ?? ''],
		1
	);
	return text.replace(/\S(?:.*\S)?/s, (words) => before + words + after);
}

/** The lines of a paragraph. */
export function linesOf(written: readonly Span[], place: Place, output: Output): string[] {
	const spans = shownOf(written, output);
	const escaped = output.markdown && place !== 'sheet';
	const line = new LineWriter(escaped);
	line.inCell = place === 'cell';
	const lines: string[] = [];
	let link: Mark | undefined;
	spans.forEach((span, index) => {
		if (span.href !== spans[index - 1]?.href) {
			let end = index;
			while (span.href && spans[end]?.href === span.href) end++;
			link = output.link(span.href, textOf(spans.slice(index, end)));
		}
		const wanted = [span.placeholder && PLACEHOLDER, link, span.strike && STRIKE];
		if (escaped) wanted.push(span.bold && BOLD, span.italic && ITALIC);
		const marks = wanted.filter((mark) => typeof mark === 'object');
		marks.forEach((mark) => line.open(mark));
		if (span.verbatim) line.verbatim(span.text);
		else
			(span.script ? raised(spans, index) : span.text).split(/\r\n?|[\n\v]/).forEach((text, number) => {
				if (number > 0) lines.push(line.take());
				line.text(text);
			});
		marks.forEach((mark) => line.close(mark));
	});
	lines.push(line.take());
	return lines.filter(Boolean);
}
