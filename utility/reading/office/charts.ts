import { numberFormat } from './excel/numberFormat.ts';
import type { Block } from './types.ts';
import { plain } from './blocks.ts';
import type { Writer } from './writer.ts';
import { integer, isTrue, type Xml } from './xml.ts';

function wordsOf(text: Xml | undefined): string {
	return (text?.find('p', 'v') ?? [])
		.map((line) =>
			line.name === 'v'
				? line.text
				: line
						.find('t')
						.map((run) => run.text)
						.join('')
		)
		.join(' ');
}

/** The values of a series or of its categories, by their place. */
function pointsOf(source: Xml | undefined, from1904: boolean): Map<number, string> {
	const cache = source?.find('numCache', 'numLit')[0];
	const show = cache && numberFormat(cache.child('formatCode')?.text ?? '', from1904);
	const points = new Map<number, string>();
	// Categories on several levels come innermost first.
	for (const point of source?.find('pt') ?? []) {
		const index = integer(point.attributes.idx, 0);
		const stored = point.text.trim();
		const text = stored && Number.isFinite(Number(stored)) ? (show?.(stored) ?? stored) : stored;
		points.set(index, `${text} ${points.get(index) ?? ''}`.trim());
	}
	return points;
}

/** A chart's titles, and as a table the values that it keeps of its series. */
export function chartBlocks(chart: Xml, writer: Writer, withValues: boolean): Block[] {
	const titles = chart.find('title').map(wordsOf).filter(Boolean);
	const caption = plain(titles.length > 0 ? `Chart: ${titles.join('; ')}` : 'Chart');
	const from1904 = isTrue(chart.value('date1904'));
	const columns: { name: string; points: Map<number, string> }[] = [];
	let lastCategories: string | undefined;
	for (const series of withValues ? chart.find('ser') : []) {
		const categories = pointsOf(series.child('cat') ?? series.child('xVal'), from1904);
		// Each series of a scatter chart can have its own.
		const key = JSON.stringify([...categories]);
		if (key !== lastCategories && categories.size > 0) columns.push({ name: '', points: categories });
		lastCategories = key;
		const name = wordsOf(series.child('tx'));
		columns.push({ name, points: pointsOf(series.child('val') ?? series.child('yVal'), from1904) });
		if (series.child('bubbleSize'))
			columns.push({ name: `${name} size`, points: pointsOf(series.child('bubbleSize'), from1904) });
	}
	const places = [...new Set(columns.flatMap(({ points }) => [...points.keys()]))].sort((a, b) => a - b);
	if (places.length === 0) writer.note('chart');
	const rows = [
		columns.map(({ name }) => name),
		...places.map((at) => columns.map(({ points }) => points.get(at) ?? '')),
	];
	return [caption, { rows: rows.map((row) => row.map((text) => writer.plainCell({ text }))) }];
}
