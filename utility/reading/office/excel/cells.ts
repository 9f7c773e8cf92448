import { isoText, numberText } from '../numbers.ts';
import type { Span } from '../types.ts';
import type { Writer } from '../writer.ts';
import { isTrue, type Xml } from '../xml.ts';
import { HIDDEN_VALUE } from './numberFormat.ts';
import { lookOf, type CellStyle } from './styles.ts';

/** A run without a look of its own takes the cell's. */
export type RichText = string | (string | Span)[];

const LINK_FORMULA = /^\s*HYPERLINK\(\s*"((?:[^"]|"")*)"\s*[,;)]/i;

/** Characters that XML cannot hold are written as `_x000D_`. */
function unescaped(text: string): string {
	return text.replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** Of a shared string, a cell's own, or a comment. Their phonetic guides are not shown. */
export function richText(item: Xml | undefined): RichText {
	const start = unescaped(item?.child('t')?.text ?? '');
	const runs = (item?.children('r') ?? []).map((run) => {
		const text = unescaped(run.child('t')?.text ?? '');
		const font = run.child('rPr');
		return font ? { ...lookOf(font), text } : text;
	});
	return runs.length > 0 ? [start, ...runs] : start;
}

export function plainText(text: RichText): string {
	return typeof text === 'string' ? text : text.map((run) => (typeof run === 'string' ? run : run.text)).join('');
}

/** What a cell shows for the value that it stores. */
export function cellText(cell: Xml, style: CellStyle, strings: readonly RichText[], writer: Writer): string {
	const { look } = style;
	const { t: type = 'n', vm } = cell.attributes;
	const stored = cell.child('v')?.text ?? '';
	const href = LINK_FORMULA.exec(cell.child('f')?.text ?? '')?.[1]?.replaceAll('""', '"');
	const show = (text: string, font?: string): string => writer.plainCell({ text, strike: look.strike, font, href });
	const inline = cell.child('is');
	if (!inline && stored.trim() === '') return '';
	if (type === 'b') return show(isTrue(stored.trim().toLowerCase()) ? 'TRUE' : 'FALSE');
	if (type === 'd') return show(isoText(stored));
	if (type === 'e') {
		// A picture or a linked record in a cell is stored as an error.
		if (vm) writer.note('object');
		return show(vm ? '(object)' : stored);
	}
	if (type === 'n' && !inline && Number.isFinite(Number(stored))) {
		const formatted = style.number(stored.trim());
		if (formatted === undefined) writer.note('unknownFormat');
		const text = formatted ?? numberText(Number(stored));
		if (text.startsWith(HIDDEN_VALUE)) writer.note('hiddenMarked');
		return show(text, look.font);
	}

	const text = inline ? richText(inline) : type === 's' ? strings[Number(stored)] : unescaped(stored);
	if (text === undefined) {
		writer.note('damagedCell');
		return '(unreadable)';
	}
	if (text === '') return '';
	if (!style.text) writer.note('hiddenMarked');
	const [before, after] = style.text ?? [`${HIDDEN_VALUE} `, ''];
	if (typeof text === 'string') return show(before + text + after, look.font);
	const spans = [before, ...text, after].map((run) => ({
		...(typeof run === 'string' ? { ...look, text: run } : run),
		href,
	}));
	return writer.cell([{ spans }], 'sheet');
}
