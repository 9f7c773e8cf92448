import type { Paragraph } from '../types.ts';
import type { Writer } from '../writer.ts';
import { integer, type Xml } from '../xml.ts';
import type { Styles } from './styles.ts';

const LEVELS = 9;

interface List {
	levels: (Xml | undefined)[];
	starts: number[];
	/** The levels that start again when this list first uses them. */
	restarts: Set<number>;
	/** The last number of each level. Lists of one definition count on from each other. */
	counts: (number | undefined)[];
}

/** Counts paragraphs as Word does (ECMA-376, part 1, 17.9), since a file holds no numbers, only rules. */
export class Numbering {
	readonly #lists = new Map<string | undefined, List>();
	readonly #styles: Styles;
	readonly #writer: Writer;

	constructor(numbering: Xml, styles: Styles, writer: Writer) {
		this.#styles = styles;
		this.#writer = writer;
		const definitions = new Map(numbering.children('abstractNum').map((each) => [each.attributes.abstractNumId, each]));
		const lists = new Map(numbering.children('num').map((each) => [each.attributes.numId ?? '', each]));
		const definitionOf = (id = '\0'): Xml | undefined => definitions.get(lists.get(id)?.value('abstractNumId'));
		const counts = new Map<Xml | undefined, List['counts']>();
		for (const [id, list] of lists) {
			const listStyle = styles.chain(definitionOf(id)?.value('numStyleLink'))[0];
			const definition = definitionOf(listStyle?.child('pPr', 'numPr')?.value('numId')) ?? definitionOf(id);
			const byLevel = (all: Xml[] = []): (Xml | undefined)[] =>
				Array.from({ length: LEVELS }, (_, level) =>
					all.find(({ attributes }) => integer(attributes.ilvl, 0) === level)
				);
			const overrides = byLevel(list.children('lvlOverride'));
			const levels = byLevel(definition?.children('lvl')).map((level, at) => overrides[at]?.child('lvl') ?? level);
			if (!counts.has(definition)) counts.set(definition, []);
			this.#lists.set(id, {
				levels,
				starts: levels.map((level, at) => integer(overrides[at]?.value('startOverride') ?? level?.value('start'), 0)),
				restarts: new Set([...overrides.keys()].filter((at) => overrides[at]?.child('startOverride'))),
				counts: counts.get(definition)!,
			});
		}
	}

	/** Counts a paragraph, and gives its number or bullet if it has one. */
	next(paragraph: Xml): Pick<Paragraph, 'marker' | 'level'> {
		const chain = this.#styles.chain(this.#styles.styleOf(paragraph));
		const setting = (name: string): string | undefined =>
			[paragraph, ...chain].map((each) => each.child('pPr', 'numPr')?.value(name)).find(Boolean);
		const list = this.#lists.get(setting('numId'));
		if (!list) return {};
		const { levels, starts, restarts, counts } = list;
		const linked = chain
			.map(({ attributes }) => levels.findIndex((each) => each?.value('pStyle') === attributes.styleId))
			.find((at) => at >= 0);
		const own = paragraph.child('pPr', 'numPr')?.value('ilvl');
		const level = integer(own, linked ?? integer(setting('ilvl'), 0, 0, LEVELS - 1), 0, LEVELS - 1);
		const rule = levels[level];
		if (!rule) return {};

		if (restarts.delete(level)) counts[level] = undefined;
		for (let above = 0; above < level; above++) counts[above] ??= starts[above];
		counts[level] = (counts[level] ?? starts[level]! - 1) + 1;
		for (let below = level + 1; below < LEVELS; below++)
			if (level < integer(levels[below]?.value('lvlRestart'), below)) counts[below] = undefined;

		if (rule.value('numFmt') === 'bullet') return { marker: '-', level };
		if (rule.child('rPr')?.flag('vanish')) return {};
		const marker = rule.value('lvlText')?.replace(/%([1-9])/g, (_, digit: string) => {
			const at = Number(digit) - 1;
			const { val = 'decimal', format } = levels[at]?.child('numFmt')?.attributes ?? {};
			// A style of its own is named by its first numbers: "001, 002, 003, ...".
			const style = format?.split(',')[0] ?? val;
			const legal = rule.flag('isLgl') && style !== 'decimalZero';
			return style === 'bullet' ? '' : this.#writer.numeral(counts[at] ?? starts[at]!, legal ? 'decimal' : style);
		});
		return { marker: marker?.trim(), level };
	}
}
