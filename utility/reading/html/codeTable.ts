import { countsUp, NUMBERS } from './codeCleanup.ts';
import { ELEMENTS, END, type Element } from './elements.ts';
import type { PartList, Range } from './partList.ts';

/** From its start tag to its end tag. */
interface Cell extends Range {
	readonly holds: Element['holds'];
	hasCode: boolean;
	hasBlocks: boolean;
}

/** Makes one code block of the table that has just ended, if it sets line numbers beside code. */
export function unwrapCodeTable(list: PartList, from: number): void {
	const { parts } = list;
	const rows = rowsOf(list, from);
	if (!rows?.length || !rows.every((row) => isNumberedCode(list, row))) return;

	const cells = rows.map((row) => row[1]!);
	const whole = cells.length === 1 && cells[0]!.hasCode;
	const language = parts.slice(cells[0]!.from, cells[0]!.to).find((part) => typeof part !== 'string' && part?.language);
	let at = from;
	for (const cell of cells) {
		const ended = cell.hasBlocks || list.textFrom(cell.from + 1, cell.to).endsWith('\n');
		list.erase(at, cell.from + 1);
		parts[cell.to] = ended ? '' : '\n';
		at = cell.to + 1;
	}
	list.erase(at);
	if (whole) return;
	parts[from] = { ...ELEMENTS.get('pre')!, language: (language as Element | undefined)?.language };
	list.add(END);
}

function isNumberedCode(list: PartList, [numbers, code, other]: Cell[]): boolean {
	if (!numbers || !code || other || !(code.hasCode || code.holds === 'code')) return false;
	const text = list.textFrom(numbers.from, numbers.to);
	return NUMBERS.test(text) && (numbers.holds === 'numbers' || (code.hasCode && countsUp(text)));
}

/** Undefined if it holds anything but rows of cells. */
function rowsOf(list: PartList, from: number): Cell[][] | undefined {
	const rows: Cell[][] = [];
	let cell: Cell | undefined;
	let depth = 0;
	for (let index = from + 1, end = list.position() - 1; index < end; index++) {
		const part = list.parts[index]!;
		if (typeof part === 'string') {
			if (!cell && /\S/.test(part)) return undefined;
		} else if (part === END) {
			if (!cell || --depth > 0) continue;
			cell.to = index;
			cell = undefined;
		} else if (cell) {
			depth++;
			cell.hasCode ||= part.kind === 'preformatted';
			cell.hasBlocks ||= part.block;
		} else if (part.kind === 'row') rows.push([]);
		else if (part.kind === 'cell') {
			if (rows.length === 0) rows.push([]);
			cell = { from: index, to: index, holds: part.holds, hasCode: false, hasBlocks: false };
			rows.at(-1)!.push(cell);
			depth = 1;
		}
	}
	return rows;
}
