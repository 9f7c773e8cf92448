// https://www.rfc-editor.org/rfc/rfc4180, with the other delimiters and the titles that exports have.
import type { Span } from './matcher.ts';

export interface Csv {
	delimiter: string;
	/** The record that names the columns. */
	names: Span;
}

interface CsvRecord extends Span {
	cells: number;
	filled: number;
}

const DELIMITERS = ['\t', ';', '|', ','];
const SAMPLE_RECORDS = 50;
const SAMPLE_CHARS = 128 * 1024;
const CSV_TYPE = /csv|(?:tab|comma)-separated-values|\/tsv$/;
const CSV_NAME = /\.[ctp]sv(?:\.gz)?(?:$|[?";])/i;

/** Past the closing quote. A quote that no delimiter follows was a stray one, such as a sign for inches. */
function quotedEnd(text: string, start: number, delimiter: string): number | undefined {
	let quote = text.indexOf('"', start + 1);
	while (quote >= 0 && text[quote + 1] === '"') quote = text.indexOf('"', quote + 2);
	return quote >= 0 && `${delimiter}\r\n `.includes(text.charAt(quote + 1)) ? quote + 1 : undefined;
}

/** Blank lines are no records. */
export function* recordsOf(text: string, delimiter: string, from = 0): Generator<CsvRecord> {
	const unquoted = new RegExp(`[^${delimiter}\r\n]*`, 'y');
	for (let at = from; at < text.length; at++) {
		const record = { start: at, end: at, cells: 0, filled: 0 };
		for (; ; at++) {
			const cell = text[at] === ' ' ? at + 1 : at;
			unquoted.lastIndex = (text[cell] === '"' && quotedEnd(text, cell, delimiter)) || cell;
			unquoted.test(text);
			at = unquoted.lastIndex;
			record.cells++;
			if (at - cell > (text[cell] === '"' ? 2 : 0)) record.filled++;
			if (text[at] !== delimiter) break;
		}
		record.end = at;
		if (record.end > record.start) yield record;
	}
}

function sampleOf(text: string, delimiter: string): { records: CsvRecord[]; width: number; agreeing: number } {
	const records: CsvRecord[] = [];
	for (const record of recordsOf(text.slice(0, SAMPLE_CHARS), delimiter)) {
		if (record.end === SAMPLE_CHARS || records.push(record) === SAMPLE_RECORDS) break;
	}
	const sharing = (width: number): number => (width > 1 ? records.filter(({ cells }) => cells === width).length : 0);
	const [width = 1] = records.map(({ cells }) => cells).sort((a, b) => sharing(b) - sharing(a) || b - a);
	return { records, width, agreeing: sharing(width) };
}

/** Whether the type, or a name in the URL or in `Content-Disposition`, says so. */
export function isCalledCsv(essence: string | null, ...names: (string | undefined)[]): boolean {
	return CSV_TYPE.test(essence ?? '') || names.some((name) => CSV_NAME.test(name ?? ''));
}

/** Text that nobody `called` CSV must be regular from its first line on, which must look like names. */
export function csvOf(text: string, called: boolean): Csv | undefined {
	const samples = DELIMITERS.map((delimiter) => ({ delimiter, ...sampleOf(text, delimiter) }));
	const { delimiter, records, width, agreeing } = samples.sort((a, b) => b.agreeing - a.agreeing)[0]!;
	const [first] = records;
	if (!first) return undefined;
	if (!called) {
		const named = !/^[\d[{<|]|[.!?]$/.test(text.slice(first.start, first.end));
		return named && agreeing === records.length && agreeing > 2 ? { delimiter, names: first } : undefined;
	}
	const namesColumns = ({ start, cells, filled }: CsvRecord): boolean => {
		if (text[start] === '#') return cells === width && !text.slice(start, start + 200).includes(`${delimiter} `);
		// A title fills few cells. So may names, where the corner above the rows' own names is empty.
		return filled * 2 > width || (text[start] === delimiter && filled * 2 >= width);
	};
	return { delimiter, names: records.find(namesColumns) ?? first };
}
