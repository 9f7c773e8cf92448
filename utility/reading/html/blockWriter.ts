import type { Element } from './elements.ts';
import { MAX_INDENTS } from './limits.ts';
import type { Output } from './output.ts';

export type Gap = 'line' | 'paragraph';

interface List {
	/** Undefined for bullets. */
	nextNumber?: number;
	started: boolean;
}

interface Container {
	readonly marker: string;
	readonly indent: string;
	/** For an item. */
	readonly list?: List;
	started: boolean;
}

/** Places finished lines inside the open lists and quotes, with the gaps between them. */
export class BlockWriter {
	readonly #output: Output;
	readonly #lists: List[] = [];
	readonly #looseItems: List = { started: false };
	readonly #containers: Container[] = [];
	/** Set while the containers are as they were for the last line. */
	#indent?: string;
	#gap: Gap = 'line';
	#started = false;

	constructor(output: Output) {
		this.#output = output;
	}

	get atItemStart(): boolean {
		const container = this.#containers.at(-1);
		return container?.list !== undefined && !container.started;
	}

	separate(): void {
		this.#gap = 'paragraph';
	}

	/** Takes back a gap that is due. */
	attach(): void {
		this.#gap = 'line';
	}

	openList({ name, number = 1 }: Element): void {
		this.#lists.push({ nextNumber: name === 'ol' ? number : undefined, started: false });
	}

	closeList(): void {
		this.#lists.pop();
	}

	openItem({ number }: Element): void {
		const list = this.#lists.at(-1) ?? this.#looseItems;
		let marker = '- ';
		if (list.nextNumber !== undefined) {
			list.nextNumber = number ?? list.nextNumber;
			marker = `${list.nextNumber++}. `;
		}
		this.#open({ marker, indent: ' '.repeat(marker.length), list, started: false });
	}

	openQuote(marker: string): void {
		this.#open({ marker, indent: marker, list: undefined, started: false });
	}

	closeContainer(): void {
		this.#containers.pop();
		this.#indent = undefined;
	}

	write(line: string): void {
		let prefix = this.#indent;
		let gapPrefix = prefix;
		if (prefix === undefined || gapPrefix === undefined) [prefix, gapPrefix] = this.#enterContainers();
		if (this.#started) this.#output.write(this.#gap === 'line' ? '\n' : `\n${gapPrefix.trimEnd()}\n`);
		this.#output.write(line === '' ? prefix.trimEnd() : prefix + line);
		this.#started = true;
		this.#gap = 'line';
	}

	writeLines(text: string): void {
		for (let start = 0; start <= text.length && !this.#output.cut;) {
			const newline = text.indexOf('\n', start);
			const end = newline === -1 ? text.length : newline;
			this.write(text.slice(start, end));
			start = end + 1;
		}
	}

	#open(container: Container): void {
		this.#containers.push(container);
		this.#indent = undefined;
	}

	/** Returns the prefixes of the next line and of a blank line above it. */
	#enterContainers(): [string, string] {
		const all = this.#containers;
		const indenting = all.length > MAX_INDENTS ? [...all.slice(0, MAX_INDENTS - 1), ...all.slice(-1)] : all;
		let prefix = '';
		let gapPrefix: string | undefined;
		let outer: Container | undefined;
		this.#indent = '';
		for (const container of indenting) {
			const { list, marker, indent, started } = container;
			if (!started && gapPrefix === undefined) {
				gapPrefix = prefix;
				// A list that starts past 1 cannot interrupt the text of the item around it.
				if (list && (list.started || (outer?.list && (marker === '- ' || marker === '1. ')))) this.attach();
			}
			prefix += started ? indent : marker;
			this.#indent += indent;
			container.started = true;
			if (list) list.started = true;
			outer = container;
		}
		return [prefix, gapPrefix ?? prefix];
	}
}
