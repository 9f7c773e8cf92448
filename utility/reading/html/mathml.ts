import { MAX_FORMULA_DEPTH } from './limits.ts';
import type { Attributes } from './tokenize.ts';

type Layout = (children: string[], attributes: Attributes) => string;

interface Node {
	readonly name: string;
	readonly attributes: Attributes;
	readonly children: string[];
}

const TEX_ENCODING = /^(?:application\/x-|text\/)?(?:la)?tex$/i;
/** They mark where a product or a call is meant, and draw nothing. */
const INVISIBLE_OPERATOR = /^[\u2061-\u2064]$/;

const group = (tex = ''): string => (tex.length === 1 ? tex : `{${tex}}`);
const base = (tex = ''): string => (/^(?:[\p{L}\p{N}.]{0,32}|.|\(.{0,200}\))$/su.test(tex) ? tex : `{${tex}}`);
const below: Layout = ([body, script]) => `${base(body)}_${group(script)}`;
const above: Layout = ([body, script]) => `${base(body)}^${group(script)}`;
const both: Layout = ([body, low, high]) => `${base(body)}_${group(low)}^${group(high)}`;

/** Keeps neighbours apart where they would read as one: the 2 and the 8 in `log_2 8`, or `sin` and `x`. */
function row(children: readonly string[]): string {
	const apart = (left = '', right = ''): boolean =>
		/^[\p{L}\p{N}]/u.test(right) && /[_^].$|\p{L}{2}$/u.test(left.slice(-2));
	const drawn = children.filter(Boolean);
	return drawn.map((child, index) => (apart(drawn[index - 1], child) ? ` ${child}` : child)).join('');
}

const LAYOUTS = new Map<string, Layout>(
	Object.entries({
		msub: below,
		munder: below,
		msup: above,
		mover: above,
		msubsup: both,
		munderover: both,
		mfrac: ([top = '', bottom = ''], attributes) =>
			attributes.get('linethickness')?.match(/^0[a-z]*$/) ? `{${top} \\atop ${bottom}}` : `\\frac{${top}}{${bottom}}`,
		msqrt: (children) => `\\sqrt{${row(children)}}`,
		mroot: ([body = '', degree = '']) => `\\sqrt[${degree}]{${body}}`,
		mfenced: (children, attributes) =>
			`${attributes.get('open') ?? '('}${children.join(',')}${attributes.get('close') ?? ')'}`,
		mmultiscripts: ([body = '', ...scripts]) => {
			const split = scripts.includes('\0') ? scripts.indexOf('\0') : scripts.length;
			const pairs = (some: string[]): string =>
				some.map((script, index) => script && `${index % 2 ? '^' : '_'}{${script}}`).join('');
			return pairs(scripts.slice(split + 1)) + body + pairs(scripts.slice(0, split));
		},
		mprescripts: () => '\0',
		mtable: (rows) => `\\begin{matrix}${rows.join(' \\\\ ')}\\end{matrix}`,
		mtr: (cells) => cells.join(' & '),
		mspace: () => ' ',
		mphantom: () => '',
	} satisfies Record<string, Layout>)
);

/** Reads one `<math>` element as TeX: the author's own if it is there, or else made from the MathML. */
export class MathReader {
	readonly #open: Node[];
	/** Elements past the depth limit, which give their text alone. */
	#flattened = 0;
	#source = '';

	constructor(attributes: Attributes) {
		this.#open = [{ name: 'math', attributes, children: [] }];
	}

	start(name: string, attributes: Attributes): void {
		if (this.#open.length < MAX_FORMULA_DEPTH) this.#open.push({ name, attributes, children: [] });
		else this.#flattened++;
	}

	text(text: string): void {
		const { name, children } = this.#open.at(-1)!;
		const words = name === 'mtext' ? text : text.trim();
		if (words !== '' && !INVISIBLE_OPERATOR.test(words)) children.push(words);
	}

	annotate(attributes: Attributes, text: string): void {
		if (TEX_ENCODING.test(attributes.get('encoding') ?? '')) this.#source += text;
	}

	/** Gives the formula at the end of `<math>` itself. */
	end(): string | undefined {
		if (this.#flattened > 0) {
			this.#flattened--;
			return undefined;
		}
		const { name, attributes, children } = this.#open.pop()!;
		const parent = this.#open.at(-1);
		const tex = (LAYOUTS.get(name) ?? row)(children, attributes);
		if (parent) return void parent.children.push(tex);
		return this.#source.trim() || attributes.get('alttext')?.trim() || tex;
	}
}
