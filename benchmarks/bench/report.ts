export interface Target {
	words: string;
	isMetBy(figure: number): boolean;
}

export interface Finding {
	work: string;
	/** The medians from which the figure comes. */
	measured: string;
	figure: number;
	unit: '' | '×' | ' ms' | ' MB';
	target?: Target;
}

export const atLeast = (limit: number): Target => ({ words: `≥ ${limit}`, isMetBy: (figure) => figure >= limit });
export const atMost = (limit: number): Target => ({ words: `≤ ${limit}`, isMetBy: (figure) => figure <= limit });
export const over = (limit: number): Target => ({ words: `> ${limit}`, isMetBy: (figure) => figure > limit });
export const under = (limit: number): Target => ({ words: `< ${limit}`, isMetBy: (figure) => figure < limit });

export function rounded(value: number): string {
	return value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

export function duration(milliseconds: number): string {
	return milliseconds < 1 ? `${rounded(milliseconds * 1000)} µs` : `${rounded(milliseconds)} ms`;
}

const WIDTHS = [58, 34, 8, 9, 6];

/** A line of a markdown table, so that the output can go into docs/performance.md as it is. */
function printLine(cells: readonly string[], fill = ' '): void {
	console.log(`| ${WIDTHS.map((width, index) => (cells[index] ?? '').padEnd(width, fill)).join(' | ')} |`);
}

export function printHeading(): void {
	printLine(['Work', 'Measured', 'Figure', 'Target', 'Result']);
	printLine([], '-');
}

export function printFinding({ work, measured, figure, unit, target }: Finding): void {
	const verdict = target ? [target.words + unit, target.isMetBy(figure) ? 'met' : 'missed'] : [];
	printLine([work, measured, rounded(figure) + unit, ...verdict]);
}
