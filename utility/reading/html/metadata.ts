import { names } from './elements.ts';
import { MAX_LABEL_LENGTH, PIECE_LENGTH, type Budget } from './limits.ts';
import type { OpenElements } from './openElements.ts';
import type { Attributes } from './tokenize.ts';
import { tidy } from './whitespace.ts';

export interface Metadata {
	title?: string;
	base?: string;
	/** As the page wrote it. */
	refresh?: string;
	needsScripts: boolean;
	jsonLd: string[];
}

const METADATA_ELEMENTS = names('title base meta script');
/** https://html.spec.whatwg.org/#shared-declarative-refresh-steps */
const REFRESH = /^\s*[\d.]+(?:\s*[;,]\s*|\s+)(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(\S.*))/is;
const RUNNABLE = /^$|module|(?:java|ecma)script/i;
const JSON_LD = /^\s*application\/ld\+json\s*(?:;|$)/i;
/** What pages put around JSON for the sake of old parsers. */
const WRAPPING = /^(?:\/\/|\/\*)?\s?<!(?:\[CDATA\[|--)(?:\s?\*\/)?|(?:\/\/|\/\*)?\s?(?:\]\]|--)>(?:\s?\*\/)?$/g;
/** A page that shows more than this has something to read, whatever its scripts would add. */
const MAX_SHELL_LENGTH = 300;
const WAITING = /\bloading\b|javascript|please wait/i;
const MOUNT_POINTS = names('root app __next __nuxt ___gatsby');

function unwrap(script: string): string {
	return /^[[{]/.test(script) ? script : script.replace(WRAPPING, '').trim();
}

/** What a page says about itself. */
export class MetadataReader {
	readonly #open: OpenElements;
	#title?: string;
	#reading?: 'title' | 'jsonLd';
	readonly #jsonLd: string[] = [];
	#base?: string;
	#refresh?: string;
	#hasScripts = false;
	#hasEmptyMountPoint = false;
	#mountPointOpen = false;
	/** The start of what the page shows, in all and outside `<noscript>`. */
	#shown = '';
	#shownAnyway = '';

	constructor(open: OpenElements) {
		this.#open = open;
	}

	start(name: string, attributes: Attributes): void {
		const open = this.#open;
		if (this.#shown.length <= MAX_SHELL_LENGTH) {
			this.#mountPointOpen = MOUNT_POINTS.has(attributes.get('id') ?? name);
			if (name === 'img' && attributes.get('alt')) this.shows(attributes.get('alt')!);
		}
		if (!METADATA_ELEMENTS.has(name) || open.has('svg') || open.has('math') || open.has('template')) return;
		if (name === 'base') this.#base ??= attributes.get('href');
		else if (name === 'script' && JSON_LD.test(attributes.get('type') ?? '')) this.#reading = 'jsonLd';
		else if (name === 'script') this.#hasScripts ||= RUNNABLE.test(attributes.get('type') ?? '');
		else if (name === 'meta') {
			if (attributes.get('http-equiv')?.trim().toLowerCase() !== 'refresh') return;
			this.#refresh ??= REFRESH.exec(attributes.get('content') ?? '')
				?.slice(1)
				.find(Boolean);
		} else if (this.#title === undefined) {
			this.#title = '';
			this.#reading = 'title';
		}
	}

	ended(): void {
		this.#hasEmptyMountPoint ||= this.#mountPointOpen;
		this.#mountPointOpen = false;
		this.#reading = undefined;
	}

	text(text: string): void {
		if (this.#reading === 'title') this.#title += text;
		else if (this.#reading && /\S/.test(text)) this.#jsonLd.push(unwrap(text.trim()));
	}

	shows(text: string): void {
		if (this.#shown.length > MAX_SHELL_LENGTH) return;
		const words = tidy(text.trimStart().slice(0, PIECE_LENGTH));
		if (words === '') return;
		this.#mountPointOpen = false;
		this.#shown += `${words} `;
		if (!this.#open.has('noscript')) this.#shownAnyway += words;
	}

	finish(budget: Budget): Metadata {
		const written = this.#title ?? '';
		const title = written.length > PIECE_LENGTH ? written : tidy(written);
		const tooLong = title.length > MAX_LABEL_LENGTH;
		if (tooLong) budget.lossy = true;
		const waits = this.#shownAnyway === '' || this.#hasEmptyMountPoint || WAITING.test(this.#shown);
		return {
			title: tooLong || !title ? undefined : title,
			base: this.#base,
			jsonLd: this.#jsonLd,
			refresh: this.#refresh,
			needsScripts: this.#hasScripts && this.#shown.length <= MAX_SHELL_LENGTH && waits,
		};
	}
}
