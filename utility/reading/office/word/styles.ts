import type { Look } from '../types.ts';
import { integer, isTrue, type Xml } from '../xml.ts';

/** Word itself allows fewer, and a file's styles can be based on each other in a ring. */
const MAX_CHAIN = 32;
/** In half points. Less than this only nudges text into line. */
const RAISED_BY = 4;
const TOGGLES = ['bold', 'italic', 'strike', 'hidden'] as const;

/** What these run properties say, and nothing for those that they leave open. */
function lookOf(properties: Xml | undefined): Look {
	const look: Look = {};
	let strike: boolean | undefined;
	for (const { name, attributes } of properties?.children() ?? []) {
		const { val = '1', ascii, hAnsi, asciiTheme } = attributes;
		if (name === 'b') look.bold = isTrue(val);
		else if (name === 'i') look.italic = isTrue(val);
		else if (name === 'vanish') look.hidden = isTrue(val);
		else if (name === 'strike' || name === 'dstrike') look.strike = strike ||= isTrue(val);
		else if (name === 'rFonts' && (asciiTheme ?? ascii ?? hAnsi)) look.font = asciiTheme ?? ascii ?? hAnsi;
		else if (name === 'position' && Math.abs(Number.parseFloat(val)) >= RAISED_BY)
			look.script ??= val.startsWith('-') ? 'subscript' : 'superscript';
		else if (name === 'vertAlign') look.script = val === 'superscript' || val === 'subscript' ? val : undefined;
	}
	return look;
}

export class Styles {
	readonly #styles: Map<string | undefined, Xml>;
	readonly #defaultStyle: string | undefined;
	readonly #defaults: Look;
	readonly #looks = new Map<string, Look>();

	constructor(styles: Xml) {
		const all = styles.children('style');
		this.#styles = new Map(all.map((style) => [style.attributes.styleId ?? '', style]));
		this.#defaultStyle = all.find(({ attributes }) => attributes.type === 'paragraph' && isTrue(attributes.default))
			?.attributes.styleId;
		this.#defaults = lookOf(styles.child('docDefaults', 'rPrDefault', 'rPr'));
	}

	/** A style and those that it is based on, nearest first. */
	chain(id: string | undefined): Xml[] {
		const chain: Xml[] = [];
		for (
			let style = this.#styles.get(id);
			style && chain.length < MAX_CHAIN;
			style = this.#styles.get(style.value('basedOn'))
		)
			chain.push(style);
		return chain;
	}

	styleOf(paragraph: Xml): string | undefined {
		return paragraph.child('pPr')?.value('pStyle') ?? this.#defaultStyle;
	}

	headingOf(paragraph: Xml): number | undefined {
		const id = this.styleOf(paragraph);
		const chain = this.chain(id);
		const named = /^(?:heading ?([1-9])|title)$/i.exec(chain[0]?.value('name') ?? id ?? '');
		if (named) return integer(named[1], 1);
		const outline = [paragraph, ...chain].map((each) => each.child('pPr')?.value('outlineLvl')).find(Boolean);
		// Level 9 is body text.
		return integer(outline, 9) < 9 ? integer(outline, 9) + 1 : undefined;
	}

	/** Of a run with these properties, in a paragraph of this style. */
	look(properties: Xml | undefined, paragraphStyle: string | undefined): Look {
		const runStyle = properties?.value('rStyle');
		const key = `${paragraphStyle}\0${runStyle}`;
		if (!this.#looks.has(key)) {
			const [outer, inner] = [this.#lookOfStyle(paragraphStyle), this.#lookOfStyle(runStyle)];
			const look = { ...this.#defaults, ...outer, ...inner };
			// Where both styles set one of these, the second undoes the first (ECMA-376, part 1, 17.7.3).
			for (const name of TOGGLES) if (outer[name]) look[name] = !inner[name];
			// A paragraph style's emphasis is on every word, and so tells nothing.
			this.#looks.set(key, { ...look, bold: inner.bold && look.bold, italic: inner.italic && look.italic });
		}
		return { ...this.#looks.get(key), ...lookOf(properties) };
	}

	#lookOfStyle(id: string | undefined): Look {
		return this.chain(id).reduceRight((look, style) => ({ ...look, ...lookOf(style.child('rPr')) }), {});
	}
}
