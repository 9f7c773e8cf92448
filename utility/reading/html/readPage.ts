import { ATTRIBUTES, checkboxOf, frameLink, inputText, isSelected, withAttributes } from './attributes.ts';
import {
	BOXED,
	ELEMENTS,
	END,
	FRAMES,
	names,
	TABLE_KINDS,
	VOID,
	WRAPPER,
	type Element,
	type Part,
} from './elements.ts';
import { RewriteRules } from './rewriteRules.ts';
import { Images } from './images.ts';
import { MAX_DEPTH, MAX_LABEL_LENGTH, type Budget } from './limits.ts';
import { MathReader } from './mathml.ts';
import { OpenElements, type Opened } from './openElements.ts';
import { MetadataReader, type Metadata } from './metadata.ts';
import { Panels } from './panels.ts';
import { PartList } from './partList.ts';
import { withStreamedContent } from './streamedContent.ts';
import { Style, Styles, tablePartOf } from './styles.ts';
import { isRaised } from './superscripts.ts';
import { NO_ATTRIBUTES, tokenize, type Attributes, type TokenHandler } from './tokenize.ts';
import { visibilityByAttributes, visibilityOf } from './visibility.ts';

export interface Page extends Metadata {
	/** Only what is visible and allowed, with an `END` for every start. */
	parts: Part[];
	/** The index of the part at which the first element with one of `ids` starts. */
	target?: number;
}

export interface ReadOptions {
	xhtml?: boolean;
	ids?: ReadonlySet<string>;
	/** Gives an element's `hints`. An element that is not on the allow-list is kept, as a wrapper, if it has any. */
	hintsOf?: (name: string, attributes: Attributes) => number;
}

/** Their attributes are ignored too: a page that hides its whole body does so only until its script has run. */
const IGNORED = names('html head body');
/** A role makes a part of a table out of these. Around any other element it puts one. */
const CONTAINERS = names('block line list item');

export function readPage(source: string, budget: Budget, options: ReadOptions = {}): Page {
	const html = withStreamedContent(source);
	const read = (panels: Panels): Page => {
		const reader = new PageReader(budget, panels, options, html.includes('\r') || /\0/.test(html));
		tokenize(html, options.xhtml || html.startsWith('<?xml'), ATTRIBUTES, reader);
		return reader.finish();
	};
	const panels = new Panels();
	const page = read(panels);
	return panels.missed.size === 0 ? page : read(new Panels(panels.missed));
}

class PageReader implements TokenHandler {
	readonly #open = new OpenElements((opened) => this.#ended(opened));
	readonly #metadata = new MetadataReader(this.#open);
	readonly #images = new Images();
	readonly #budget: Budget;
	readonly #list: PartList;
	readonly #rules: RewriteRules;
	readonly #panels: Panels;
	readonly #styles: Styles;
	readonly #options: ReadOptions;
	#target?: number;
	/** Where the open heading starts, which an id inside it stands for. */
	#heading?: number;
	#math?: MathReader;

	constructor(budget: Budget, panels: Panels, options: ReadOptions, hasControls: boolean) {
		this.#budget = budget;
		this.#list = new PartList(budget, hasControls);
		this.#rules = new RewriteRules(this.#list, this.#open);
		this.#panels = panels;
		this.#styles = new Styles(this.#list);
		this.#options = options;
	}

	inForeignContent(): boolean {
		return this.#open.foreign;
	}

	start(name: string, attributes: Attributes, selfClosing: boolean): void {
		if (IGNORED.has(name) || this.#list.full) return;
		const open = this.#open;
		const element = ELEMENTS.get(name);
		open.makeRoomFor(name, element);
		this.#metadata.start(name, attributes);

		const inherited = open.current.visibility;
		let visibility = visibilityOf(name, attributes, inherited, open.foreign, this.#panels);
		if (visibility === 'shown' && this.#rules.formulas.repeats(name, attributes)) visibility = 'removed';
		const shown = visibility === 'shown';
		const empty = selfClosing || VOID.has(name);
		// Past the cap, the element that starts hiding still opens, or a script's source would become text.
		const conceals = visibility === 'removed' ? inherited !== 'removed' : !shown && inherited === 'shown';
		if (!empty && open.depth >= MAX_DEPTH && !conceals) {
			if (element?.block || BOXED.has(name)) this.text(' ');
			if (inherited !== 'removed') this.#budget.lossy = true;
			return;
		}

		const className = attributes.get('class');
		const opened: Opened = {
			name,
			visibility,
			className,
			written: 0,
			style: 0,
			onText: undefined,
			suffix: undefined,
			beforeEnd: undefined,
			onEnd: undefined,
		};
		if (inherited === 'shown') this.#startAny(name, attributes);
		if (shown && (this.#math || name === 'math')) this.#startMath(opened, attributes);
		else if (shown) this.#startShown(opened, attributes, element);
		else if (visibility === 'invisible' && element?.block && !this.#math) this.#write(opened, element);
		else if (inherited === 'shown') this.#startSource(opened, attributes);
		if (empty) this.#ended(opened);
		else open.push(opened, element);
	}

	end(name: string): void {
		const flattened = this.#open.depth >= MAX_DEPTH;
		if (this.#open.end(name)) return;
		// https://html.spec.whatwg.org/#parsing-main-inbody makes an element of these two stray end tags.
		if (name === 'br' || name === 'p') this.start(name, NO_ATTRIBUTES, true);
		else if (flattened && ELEMENTS.get(name)?.block) this.text(' ');
	}

	text(text: string): void {
		const { visibility, onText } = this.#open.current;
		if (visibility !== 'shown') return onText ? onText(text) : this.#metadata.text(text);
		this.#metadata.shows(text);
		(this.#math ?? this.#list).text(text);
	}

	finish(): Page {
		this.#open.endDownTo(0);
		this.#list.position();
		return { parts: this.#list.parts, target: this.#target, ...this.#metadata.finish(this.#budget) };
	}

	/** For an element in a part of the page that is shown, whether or not its own content is. */
	#startAny(name: string, attributes: Attributes): void {
		if (attributes.size === 0) return;
		const { ids, hintsOf } = this.#options;
		if (ids?.has(attributes.get('id') ?? '') || (name === 'a' && ids?.has(attributes.get('name') ?? '')))
			this.#target ??= this.#heading ?? this.#list.position();
		const link = FRAMES.has(name) && frameLink(attributes);
		if (!link || visibilityByAttributes(name, attributes, 'shown', this.#panels) !== 'shown') return;
		const line = { ...ELEMENTS.get('option')!, hints: hintsOf?.('iframe', attributes) };
		for (const part of [line, link, END, END]) this.#list.add(part);
	}

	#startShown(opened: Opened, attributes: Attributes, allowed: Element | undefined): void {
		const { name } = opened;
		const list = this.#list;
		let element = allowed;
		if (allowed?.kind === 'preformatted') element = withAttributes(allowed, attributes, this.#wrapperClass());
		if (attributes.size > 0) {
			this.#panels.see(attributes);
			if (name === 'img') element = this.#image(attributes);
			else if (name === 'source') this.#images.offer(attributes, this.#open.current);
			else if (!allowed) element = checkboxOf(name, attributes);
			else if (allowed.kind !== 'preformatted') element = withAttributes(allowed, attributes);
		}
		opened.onEnd = this.#rules.watch(name, attributes, element);
		const style = VOID.has(name) || this.#rules.inCode || this.#open.foreign ? 0 : this.#styles.of(name, attributes);
		opened.style = style | (this.#open.current.style & Style.flex ? Style.block : 0);
		const tablePart = element && TABLE_KINDS.has(element.kind) ? undefined : tablePartOf(style, attributes);
		if (tablePart && element && !CONTAINERS.has(element.kind))
			this.#write(opened, withAttributes(tablePart, attributes));
		else if (tablePart) element = withAttributes(tablePart, attributes);

		const hints = this.#options.hintsOf?.(name, attributes);
		if (hints) element = { ...(element ?? WRAPPER), hints };
		if (element?.kind === 'heading') this.#heading = list.position();
		if (element) this.#write(opened, element);
		if (style) opened.beforeEnd = this.#styles.start(style, element);
		if (opened.style & Style.block && !opened.beforeEnd && !(element && isRaised(element))) list.separateWords();
		if (name === 'rt') list.text('(');
		opened.suffix = name === 'rt' ? ')' : isSelected(name, attributes) ? ' (selected)' : undefined;
		if (allowed) return;
		if (name === 'input') list.text(` ${inputText(attributes)} `);
		else if (BOXED.has(name)) list.text(' ');
	}

	#image(attributes: Attributes): Element | undefined {
		if (this.#rules.formulas.writeImage(attributes)) return undefined;
		const description = attributes.get('alt') ?? '';
		if (description.length <= MAX_LABEL_LENGTH) return this.#images.read(attributes, this.#open);
		this.#list.text(` ${description} `);
		return undefined;
	}

	#startMath(opened: Opened, attributes: Attributes): void {
		this.#math?.start(opened.name, attributes);
		const math = (this.#math ??= new MathReader(attributes));
		opened.onEnd = () => {
			const tex = math.end();
			if (tex === undefined) return;
			this.#math = undefined;
			this.#rules.formulas.writeMath(tex);
		};
	}

	/** Some elements are not drawn, but hold the words for something that is. */
	#startSource(opened: Opened, attributes: Attributes): void {
		const { name } = opened;
		const math = this.#math;
		if (name === 'title' && this.#open.current.name === 'svg') opened.onText = (text) => this.#rules.iconTitle(text);
		else if (name === 'style') opened.onText = (text) => this.#styles.addSheet(text);
		else if (name === 'annotation' && math) opened.onText = (text) => math.annotate(attributes, text);
		else if (name === 'script' && attributes.get('type')?.startsWith('math/tex')) {
			opened.onText = (text) => this.#rules.formulas.writeScript(text);
		}
	}

	#write(opened: Opened, element: Element): void {
		this.#list.add(element);
		opened.written++;
	}

	/** Highlighters name the language one or two elements above the `<pre>`. */
	#wrapperClass(): string {
		// One wrapper can hold many blocks, and each would search its class again.
		const short = (opened?: Opened): string =>
			opened?.className && opened.className.length < 200 ? opened.className : '';
		return `${short(this.#open.current)} ${short(this.#open.grandparent)}`;
	}

	#ended({ name, written, style, visibility, suffix, beforeEnd, onEnd }: Opened): void {
		if (suffix) this.#list.text(suffix);
		beforeEnd?.();
		if (style & Style.block) this.#list.separateWords();
		this.#metadata.ended();
		if (this.#heading !== undefined && !this.#open.has('h1')) this.#heading = undefined;
		if (visibility === 'shown' && !this.#math && BOXED.has(name)) this.#list.text(' ');
		for (let count = 0; count < written; count++) this.#list.add(END);
		onEnd?.();
	}
}
