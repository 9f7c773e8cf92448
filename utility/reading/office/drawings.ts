// DrawingML: the shapes, tables, pictures, charts and diagrams of slides, which workbooks and Word files hold too.
import type { Part } from './archive.ts';
import { chartBlocks } from './charts.ts';
import { officeMath } from './equations.ts';
import { FROM_ABOVE, FROM_LEFT, TableRows } from './merges.ts';
import type { Block, Look, Paragraph, Span } from './types.ts';
import { plain } from './blocks.ts';
import type { Writer } from './writer.ts';
import { integer, isTrue, type Xml } from './xml.ts';

interface Options {
	chartValues: boolean;
	/** The list styles that a shape takes from elsewhere, nearest first. */
	inherited?(shape: Xml): Xml[];
}

const NUMBERING = /^(arabic|alphaLc|alphaUc|romanLc|romanUc|circleNum|)(.*)$/;
const NUMERALS: Record<string, string> = {
	arabic: 'decimal',
	alphaLc: 'lowerLetter',
	alphaUc: 'upperLetter',
	romanLc: 'lowerRoman',
	romanUc: 'upperRoman',
	circleNum: 'decimalEnclosedCircle',
};

/** Reads the drawings of one part. */
export class Drawings {
	readonly #part: Part;
	readonly #writer: Writer;
	readonly #options: Options;

	constructor(part: Part, writer: Writer, options: Options) {
		this.#part = part;
		this.#writer = writer;
		this.#options = options;
	}

	/** A shape, a connector, a picture or a frame. */
	shape(shape: Xml): Block[] {
		const about = shape.find('cNvPr')[0];
		const groups = shape.ancestors().map((group) => group.child('nvGrpSpPr', 'cNvPr'));
		if ([about, ...groups].some((properties) => isTrue(properties?.attributes.hidden))) {
			if (shape.find('t').length > 0) this.#writer.note('hiddenText');
			return [];
		}
		const href = this.#linkOf(about);
		if (shape.name === 'pic') return [{ spans: [{ ...this.picture(about), href }] }];
		if (shape.name === 'graphicFrame') return this.graphic(shape.find('graphicData')[0]);
		return this.#text(shape.child('txBody'), this.#options.inherited?.(shape), href);
	}

	/** A picture gives its description alone. */
	picture(about: Xml | undefined): Span {
		this.#writer.note('image');
		const description = about?.attributes.descr?.trim() || about?.attributes.title;
		return { text: description ? ` ${description} ` : '' };
	}

	/** What a frame holds. */
	graphic(data: Xml | undefined): Block[] {
		const [table, chart, diagram] = ['tbl', 'chart', 'relIds'].map((name) => data?.child(name));
		const partOf = (id: string | undefined): Xml => this.#part.archive.xml(this.#part.relation(id)?.part);
		if (table) return [this.#table(table)];
		if (chart) return chartBlocks(partOf(chart.attributes.id), this.#writer, this.#options.chartValues);
		if (!diagram) this.#writer.note('object');
		const points = diagram ? partOf(diagram.attributes.dm).find('pt') : [];
		return points.flatMap((point) => this.#text(point.child('t'))).map((line) => ({ ...line, marker: '-' }));
	}

	#table(table: Xml): Block {
		const rows = new TableRows();
		for (const row of table.children('tr')) {
			rows.add(
				row.children('tc').map((cell) => {
					if (isTrue(cell.attributes.hMerge)) return FROM_LEFT;
					return isTrue(cell.attributes.vMerge) ? FROM_ABOVE : this.#writer.cell(this.#text(cell.child('txBody')));
				})
			);
		}
		return rows.finish();
	}

	#linkOf(properties: Xml | undefined): string | undefined {
		const relation = this.#part.relation(properties?.child('hlinkClick')?.attributes.id);
		return relation?.type === 'hyperlink' ? relation.target : undefined;
	}

	#text(body: Xml | undefined, inherited: Xml[] = [], href?: string): Paragraph[] {
		/** For each level, the numbering that is running and how far it has come. */
		const counts: { scheme: string; count: number }[] = [];
		return (body?.children('p') ?? []).map((paragraph) => {
			const level = integer(paragraph.child('pPr')?.attributes.lvl, 0, 0, 8);
			const styles = [body?.child('lstStyle'), ...inherited].map((list) => list?.child(`lvl${level + 1}pPr`));
			const defaults = styles.map((style) => style?.child('defRPr'));
			const spans = paragraph.children().flatMap((run) => this.#spans(run, defaults, href));
			if (!spans.some(({ text }) => /\S/.test(text))) return plain('');
			const bullet = [paragraph.child('pPr'), ...styles].flatMap(
				(style) => style?.find('buNone', 'buChar', 'buBlip', 'buAutoNum') ?? []
			)[0];
			const running = counts[level];
			counts.length = level;
			if (bullet?.name !== 'buAutoNum')
				return { spans, level, marker: bullet && bullet.name !== 'buNone' ? '-' : undefined };
			const { type = 'arabicPeriod', startAt = '1' } = bullet.attributes;
			const scheme = `${type} ${startAt}`;
			const count = running?.scheme === scheme ? running.count + 1 : integer(startAt, 1);
			counts[level] = { scheme, count };
			return { spans, level, marker: this.#marker(type, count) };
		});
	}

	#marker(type: string, count: number): string {
		const [, style = '', ending = ''] = NUMBERING.exec(type) ?? [];
		const number = this.#writer.numeral(count, NUMERALS[style] ?? type);
		if (ending.endsWith('Plain')) return number;
		return ending.endsWith('ParenBoth') ? `(${number})` : number + (ending.endsWith('ParenR') ? ')' : '.');
	}

	#spans(run: Xml, defaults: (Xml | undefined)[], href: string | undefined): Span[] {
		if (run.name === 'br') return [{ text: '\n' }];
		if (run.name === 'm') return [officeMath(run.children()[0] ?? run)];
		if ((run.name !== 'r' && run.name !== 'fld') || run.attributes.type === 'slidenum') return [];
		const own = run.child('rPr');
		const chain = [own, ...defaults];
		const setting = (name: string): string | undefined =>
			chain.find((each) => each?.attributes[name])?.attributes[name];
		const font = (name: string): string | undefined =>
			chain.find((each) => each?.child(name))?.child(name)?.attributes.typeface;
		const baseline = Number.parseFloat(setting('baseline') ?? '0');
		const look: Look = {
			bold: isTrue(own?.attributes.b),
			italic: isTrue(own?.attributes.i),
			strike: /^(?:sng|dbl)/.test(setting('strike') ?? ''),
			script: baseline > 0 ? 'superscript' : baseline < 0 ? 'subscript' : undefined,
			href: this.#linkOf(own) ?? href,
		};
		// The symbol font draws only the private characters of a run.
		return (run.child('t')?.text ?? '')
			.split(/([\uf020-\uf0ff]+)/)
			.map((text, index) => ({ ...look, text, font: (index % 2 === 1 && font('sym')) || font('latin') }));
	}
}
