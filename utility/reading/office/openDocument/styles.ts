import type { Look } from '../types.ts';
import type { Xml } from '../xml.ts';

/** A file's styles can be based on each other in a ring. */
const MAX_CHAIN = 32;

/** The named styles of a file, and the automatic ones of one of its parts. */
export class Styles {
	readonly #styles = new Map<string, Xml>();
	readonly #looks = new Map<string, Look>();
	readonly #fonts = new Map<string | undefined, string | undefined>();

	add(container: Xml): void {
		for (const style of container.find('style', 'list-style', 'outline-style', 'font-face')) {
			const { name = '', family = style.name } = style.attributes;
			if (style.name === 'font-face') this.#fonts.set(name, style.attributes['font-family']);
			else this.#styles.set(`${family} ${style.name === 'outline-style' ? '' : name}`, style);
		}
		this.#looks.clear();
	}

	get(family: string, name: string | undefined): Xml | undefined {
		return name === undefined ? undefined : this.#styles.get(`${family} ${name}`);
	}

	/** A style and those that it is based on, nearest first. */
	chain(family: string, name: string | undefined): Xml[] {
		const chain: Xml[] = [];
		for (
			let style = this.get(family, name);
			style && chain.length < MAX_CHAIN;
			style = this.get(family, style.attributes['parent-style-name'])
		)
			chain.push(style);
		return chain;
	}

	property(family: string, name: string | undefined, group: string, key: string): string | undefined {
		return this.chain(family, name)
			.map((style) => style.child(`${group}-properties`)?.attributes[key])
			.find(Boolean);
	}

	/** What a style says, and nothing for what it leaves open. */
	look(family: string, name: string | undefined): Look {
		const key = `${family} ${name}`;
		if (!this.#looks.has(key)) this.#looks.set(key, this.#read(family, name));
		return this.#looks.get(key)!;
	}

	#read(family: string, name: string | undefined): Look {
		const look: Look = {};
		for (const style of this.chain(family, name).reverse()) {
			const set = style.child('text-properties')?.attributes ?? {};
			// A paragraph style's emphasis is on every word, and so tells nothing.
			const emphasis = family === 'text' || (family === 'paragraph' && style.parent?.name === 'automatic-styles');
			const {
				'font-weight': weight,
				'font-style': slant,
				'text-line-through-style': strike,
				'text-position': position,
			} = set;
			const font = set['font-family'] ?? this.#fonts.get(set['font-name']) ?? set['font-name'];
			if (emphasis && weight) look.bold = weight === 'bold' || Number(weight) >= 600;
			if (emphasis && slant) look.italic = slant !== 'normal';
			if (strike) look.strike = strike !== 'none';
			if (set.display) look.hidden = set.display === 'none';
			if (font) look.font = font.replaceAll("'", '');
			if (position)
				look.script = /^(?:sub|-)/.test(position)
					? 'subscript'
					: Number.parseFloat(position) === 0
						? undefined
						: 'superscript';
		}
		return look;
	}
}
