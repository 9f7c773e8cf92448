import readXlsxFile from 'read-excel-file/universal';
import { MAX_DOCUMENT_CHARS } from '../process/limits.ts';
import type { Format } from '../types.ts';
import { repack, textOf, type Parts } from './archive.ts';
import type { OfficeText } from './types.ts';

const DAY_MS = 86_400_000;
/** A time or a duration is a date this close to the workbook's first day. */
const DURATION_DAYS = 60;
/** What Excel itself shows, and so 0.3 for the sum of 0.1 and 0.2. */
const DIGITS = 15;

const CELL = /<((?:\w+:)?)c( [^<>]*[^<>/])>((?:[^<]|<(?!\/?(?:\w+:)?c[ >]))*)<\/\1c>/g;

function numberText(value: number): string {
	return String(Number.isInteger(value) ? value : Number(value.toPrecision(DIGITS)));
}

/** For each style of a cell, whether it shows a percentage. */
function percentStyles(styles: string): boolean[] {
	const formats = new Set(['9', '10']);
	for (const [tag] of styles.matchAll(/<(?:\w+:)?numFmt [^<>]*>/g)) {
		const code = /formatCode="([^"]*)"/.exec(tag)?.[1]?.replace(/&quot;.*?&quot;|[\\_*]./g, '');
		if (code?.includes('%')) formats.add(/numFmtId="(\d+)"/.exec(tag)?.[1] ?? '9');
	}
	const cellStyles = styles.split(/<\/?(?:\w+:)?cellXfs\b/)[1] ?? '';
	return [...cellStyles.matchAll(/<(?:\w+:)?xf\b[^<>]*>/g)].map(([tag]) =>
		formats.has(/numFmtId="(\d+)"/.exec(tag)?.[1] ?? '')
	);
}

/**
 * The library gives an error, or a formula without a stored result, as an empty cell, and 15% as 0.15. So these become
 * text before it reads them. Gives the number of such formulas.
 */
function spellOutCells(parts: Parts): number {
	const percent = percentStyles(textOf(parts['xl/styles.xml']));
	let uncomputed = 0;
	function rewrite(cell: string, prefix: string, attributes: string, content: string): string {
		const type = / t="(\w+)"/.exec(attributes)?.[1] ?? 'n';
		const value = /<(?:\w+:)?v>([^<]*)/.exec(content)?.[1];
		const formula = /<(?:\w+:)?f\b[^<>]*>([^<]*)/.exec(content)?.[1];
		let text: string | undefined;
		if (type === 'e') text = value;
		else if (formula !== undefined && (value === undefined || (value === '' && type !== 'str'))) {
			text = `=${formula || '…'}`;
			uncomputed++;
		} else if (type === 'n' && value && percent[Number(/ s="(\d+)"/.exec(attributes)?.[1] ?? 0)])
			text = `${numberText(Number(value) * 100)}%`;
		if (text === undefined) return cell;
		return `<${prefix}c${attributes.replace(/ t="\w+"/, '')} t="str"><${prefix}v>${text}</${prefix}v></${prefix}c>`;
	}
	for (const name of Object.keys(parts).filter((part) => /^xl\/worksheets\/[^/]+$/.test(part))) {
		// In steps, since one replacement over a large sheet holds all its matches at once.
		const rows = textOf(parts[name]).split(/(?<=row>)/);
		parts[name] = Buffer.from(rows.map((row) => row.replace(CELL, rewrite)).join(''));
	}
	return uncomputed;
}

function dateText(date: Date, firstDay: number): string {
	const time = Math.round(date.getTime() / 1000) * 1000;
	const [day, clock = ''] = new Date(time).toISOString().slice(0, -5).replace(/:00$/, '').split('T');
	const elapsed = time - firstDay;
	if (elapsed >= 0 && elapsed < DURATION_DAYS * DAY_MS)
		return String(Math.floor(elapsed / 3_600_000)).padStart(2, '0') + clock.slice(2);
	return clock === '00:00' ? day! : `${day} ${clock}`;
}

/** Without the rows and columns that are wholly empty. */
function tableOf(data: readonly (readonly unknown[])[], textOfCell: (cell: unknown) => string, plain: boolean): string {
	const rows = data.filter((row) => row.some((cell) => cell !== null));
	const used = [...(rows[0] ?? []).keys()].filter((column) => rows.some((row) => row[column] !== null));
	const lines: string[] = [];
	let length = 0;
	for (const row of rows) {
		const cells = used.map((column) => textOfCell(row[column]));
		const line = plain
			? cells.map((cell) => cell.replace(/\s+/g, ' ')).join('\t')
			: `| ${cells.map((cell) => cell.replaceAll('|', '\\|').replace(/\r\n?|\n/g, '<br>')).join(' | ')} |`;
		if (lines.push(line) === 1 && !plain) lines.push(`|${' --- |'.repeat(used.length)}`);
		if ((length += line.length) > MAX_DOCUMENT_CHARS) break;
	}
	return lines.join('\n');
}

export async function readExcel(parts: Parts, format: Format): Promise<OfficeText> {
	if (format === 'links') return { body: '', links: [], lossy: false };
	const from1904 = /date1904="(?:1|true)"/.test(textOf(parts['xl/workbook.xml']));
	const firstDay = from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30);
	function textOfCell(cell: unknown): string {
		if (cell instanceof Date) return Number.isNaN(cell.getTime()) ? '#VALUE!' : dateText(cell, firstDay);
		if (typeof cell === 'boolean') return cell ? 'TRUE' : 'FALSE';
		return typeof cell === 'string' ? cell : '';
	}
	const uncomputed = spellOutCells(parts);
	const parseNumber = (digits: string): string => (/^-?\d+$/.test(digits) ? digits : numberText(Number(digits)));
	let body = '';
	for (const { sheet, data } of await readXlsxFile(repack(parts), { parseNumber })) {
		if (body.length > MAX_DOCUMENT_CHARS) break;
		const table = tableOf(data, textOfCell, format === 'text');
		body += `${body && '\n\n'}## ${sheet.replace(/\s+/g, ' ')}${table && `\n\n${table}`}`;
	}
	const lossy = body.length > MAX_DOCUMENT_CHARS;
	// At the end of a row, since a part of a number is another number.
	const end = lossy ? body.lastIndexOf('\n', MAX_DOCUMENT_CHARS) : body.length;
	return { body: body.slice(0, end), lossy, uncomputed };
}
