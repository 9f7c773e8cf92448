import type { Paragraph } from '../types.ts';
import type { Writer } from '../writer.ts';
import { integer, isTrue, type Xml } from '../xml.ts';
import type { Styles } from './styles.ts';

type Counts = (number | undefined)[];
type Label = Pick<Paragraph, 'marker' | 'level'>;

const NUMERALS = new Map(
	Object.entries({ '': 'none', 1: 'decimal', a: 'lowerLetter', A: 'upperLetter', i: 'lowerRoman', I: 'upperRoman' })
);
const MAX_LEVEL = 9;

/** Counts the items of lists, and headings (OpenDocument 1.3, part 3, 5.3). */
export class Lists {
	readonly #styles: Styles;
	readonly #writer: Writer;
	readonly #counts = new WeakMap<Xml, Counts>();
	readonly #byId = new Map<string | undefined, Counts>();
	readonly #byStyle = new Map<string | undefined, Counts>();
	readonly #headings: Counts = [];
	readonly #counted = new WeakSet<Xml>();

	constructor(styles: Styles, writer: Writer) {
		this.#styles = styles;
		this.#writer = writer;
	}

	/** Counts a paragraph or a heading, and gives its number or bullet if it has one. */
	next(paragraph: Xml): Label {
		const { parent: item, attributes } = paragraph;
		const chain = this.#styles.chain('paragraph', attributes['style-name']);
		const ownList = chain.find((style) => 'list-style-name' in style.attributes)?.attributes['list-style-name'];
		if (item?.name === 'list-item') {
			if (this.#counted.has(item)) return {};
			this.#counted.add(item);
			const above = item.ancestors();
			const outside = above.findIndex(({ name }) => !name.startsWith('list'));
			const lists = above.slice(0, outside).filter(({ name }) => name === 'list');
			const name =
				item.attributes['style-override'] ??
				lists.map((list) => list.attributes['style-name']).find(Boolean) ??
				ownList;
			const style = this.#styles.get('list-style', name);
			const level = Math.min(lists.length - 1, MAX_LEVEL);
			if (!style || level < 0) return { marker: '-', level: Math.max(level, 0) };
			return this.#count(style, this.#countsOf(lists.at(-1)!, name), level, item.attributes['start-value']);
		}
		const outline = this.#styles.get('outline-style', '');
		if (paragraph.name !== 'h' || !outline || ownList === '' || isTrue(attributes['is-list-header'])) return {};
		const level = integer(attributes['outline-level'], 1, 1, MAX_LEVEL + 1) - 1;
		return this.#count(
			outline,
			this.#headings,
			level,
			isTrue(attributes['restart-numbering']) ? (attributes['start-value'] ?? '1') : undefined
		);
	}

	#countsOf(list: Xml, style: string | undefined): Counts {
		if (!this.#counts.has(list)) {
			const { id, 'continue-list': continued, 'continue-numbering': continues } = list.attributes;
			const counts = (continued ? this.#byId.get(continued) : isTrue(continues) && this.#byStyle.get(style)) || [];
			this.#counts.set(list, counts);
			this.#byId.set(id, counts);
			this.#byStyle.set(style, counts);
		}
		return this.#counts.get(list)!;
	}

	#count(style: Xml, counts: Counts, level: number, restart: string | undefined): Label {
		const ruleAt = (at: number): Xml | undefined =>
			style.children().find((rule) => integer(rule.attributes.level, 1) === at + 1);
		const startAt = (at: number): number => integer(ruleAt(at)?.attributes['start-value'], 1);
		for (let above = 0; above < level; above++) counts[above] ??= startAt(above);
		counts[level] = integer(restart, (counts[level] ?? startAt(level) - 1) + 1);
		counts.length = level + 1;
		const rule = ruleAt(level);
		if (!rule || /bullet|image/.test(rule.name)) return { marker: '-', level };
		const { 'num-prefix': prefix = '', 'num-suffix': suffix = '', 'display-levels': shown } = rule.attributes;
		const numbers = counts.map((count, at) => {
			const format = ruleAt(at)?.attributes['num-format'] ?? '';
			return at > level - integer(shown, 1) ? this.#writer.numeral(count!, NUMERALS.get(format) ?? '') : '';
		});
		return { marker: (prefix + numbers.filter(Boolean).join('.') + suffix).trim(), level };
	}
}
