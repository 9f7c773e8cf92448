import { ATTRIBUTES } from './attributes.ts';
import { BOXED, ELEMENTS, FRAMES, names, VOID, type Part } from './elements.ts';
import { ElementWriter, type HintReader } from './elementWriter.ts';
import { MAX_DEPTH, type Budget } from './limits.ts';
import { MathReader } from './mathml.ts';
import { OpenElements, type Opened } from './openElements.ts';
import { MetadataReader, type Metadata } from './metadata.ts';
import { Panels } from './panels.ts';
import { PartList } from './partList.ts';
import { RewriteRules } from './rewriteRules.ts';
import { withStreamedContent } from './streamedContent.ts';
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
	hintsOf?: HintReader;
}

/** Their attributes are ignored too: a page that hides its whole body does so only until its script has run. */
const IGNORED = names('html head body');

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
	readonly #budget: Budget;
	readonly #list: PartList;
	readonly #rules: RewriteRules;
	readonly #panels: Panels;
	readonly #writer: ElementWriter;
	readonly #ids?: ReadonlySet<string>;
	#target?: number;
	/** Where the latest heading starts, which an id inside it stands for. */
	#heading = 0;
	#math?: MathReader;

	constructor(budget: Budget, panels: Panels, options: ReadOptions, hasControls: boolean) {
		this.#budget = budget;
		this.#list = new PartList(budget, hasControls);
		this.#rules = new RewriteRules(this.#list, this.#open);
		this.#panels = panels;
		this.#writer = new ElementWriter(this.#list, this.#open, this.#rules, options.hintsOf);
		this.#ids = options.ids;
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
		if (element?.kind === 'heading') this.#heading = this.#list.position();
		if ((shown || inherited === 'shown') && attributes.size > 0) this.#readAttributes(name, attributes, shown);
		if (shown && (this.#math || name === 'math')) this.#startMath(opened, attributes);
		else if (shown) this.#writer.start(opened, attributes, element);
		else if (visibility === 'invisible' && element?.block && !this.#math) this.#writer.write(opened, element);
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
	#readAttributes(name: string, attributes: Attributes, shown: boolean): void {
		const ids = this.#ids;
		if (ids?.has(attributes.get('id') ?? '') || (name === 'a' && ids?.has(attributes.get('name') ?? '')))
			this.#target ??= this.#open.has('h1') ? this.#heading : this.#list.position();
		if (FRAMES.has(name) && visibilityByAttributes(name, attributes, 'shown', this.#panels) === 'shown')
			this.#writer.frame(attributes);
		if (shown) this.#panels.see(attributes);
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
		else if (name === 'style') opened.onText = (text) => this.#writer.styles.addSheet(text);
		else if (name === 'annotation' && math) opened.onText = (text) => math.annotate(attributes, text);
		else if (name === 'script' && attributes.get('type')?.startsWith('math/tex')) {
			opened.onText = (text) => this.#rules.formulas.writeScript(text);
		}
	}

	#ended(opened: Opened): void {
		this.#metadata.ended();
		if (opened.visibility === 'shown' && !this.#math && BOXED.has(opened.name)) this.#list.text(' ');
		this.#writer.end(opened);
	}
}
