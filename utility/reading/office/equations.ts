import { MathReader } from '../html/mathml.ts';
import { tidy } from '../html/whitespace.ts';
import type { Span } from './types.ts';
import type { Xml } from './xml.ts';

/** @param part The text of a child. @param option The value of one of the element's properties. */
type Layout = (part: (name: string) => string, option: (name: string) => string | undefined, element: Xml) => string;

const script = (sign: string, tex: string): string => tex && sign + (tex.length === 1 ? tex : `{${tex}}`);
const base = (tex: string): string => (/^(?:[\p{L}\p{N}.]*|.|\(.*\))$/su.test(tex) ? tex : `{${tex}}`);
const scripts: Layout = (part) => script('_', part('sub')) + script('^', part('sup'));
const scripted: Layout = (part, ...rest) => `${base(part('e'))}${scripts(part, ...rest)}\0`;
const each = (element: Xml, name: string): string[] => element.children(name).map(texOf);

/** Office's math markup (ECMA-376, part 1, 22.1). A NUL marks where a space is due if a letter or a digit follows. */
const LAYOUTS = new Map<string, Layout>(
	Object.entries({
		t: (_, __, element) => element.text,
		del: () => '',
		sSub: scripted,
		sSup: scripted,
		sSubSup: scripted,
		sPre: (part, ...rest) => `{}${scripts(part, ...rest)} ${part('e')}`,
		limLow: (part) => `${base(part('e'))}${script('_', part('lim'))}\0`,
		limUpp: (part) => `${base(part('e'))}${script('^', part('lim'))}\0`,
		f: (part, option) =>
			option('type') === 'noBar' ? `{${part('num')} \\atop ${part('den')}}` : `\\frac{${part('num')}}{${part('den')}}`,
		rad: (part) => `\\sqrt${part('deg') && `[${part('deg')}]`}{${part('e')}}`,
		nary: (part, option, element) => `${option('chr') ?? '∫'}${scripts(part, option, element)} ${part('e')}`,
		d: (_, option, element) =>
			(option('begChr') ?? '(') + each(element, 'e').join(option('sepChr') ?? '|') + (option('endChr') ?? ')'),
		func: (part) => `${part('fName')}\0${part('e')}`,
		acc: (part, option) => base(part('e')) + (option('chr') ?? '\u0302'),
		bar: (part, option) => `\\${option('pos') === 'top' ? 'over' : 'under'}line{${part('e')}}`,
		m: (_, __, element) => `\\begin{matrix}${each(element, 'mr').join(' \\\\ ')}\\end{matrix}`,
		mr: (_, __, element) => each(element, 'e').join(' & '),
		eqArr: (_, __, element) => each(element, 'e').join(' \\\\ '),
		oMathPara: (_, __, element) => each(element, 'oMath').join(' \\\\ '),
	} satisfies Record<string, Layout>)
);

function texOf(element: Xml): string {
	const layout = LAYOUTS.get(element.name);
	if (!layout) return element.children().map(texOf).join('');
	// Each is worked out once, or nested roots would take time that doubles with each level.
	const parts = new Map<string, string>();
	function part(name: string): string {
		if (!parts.has(name)) parts.set(name, spaced(each(element, name).join('')));
		return parts.get(name)!;
	}
	return layout(part, (name) => element.child(`${element.name}Pr`)?.value(name), element);
}

function spaced(tex: string): string {
	return tex.replace(/\0(?=[\p{L}\p{N}])/gu, ' ').replaceAll('\0', '');
}

/** As TeX, like a web page's formula. */
export function officeMath(math: Xml): Span {
	return { text: tidy(spaced(texOf(math))), verbatim: true };
}

export function mathMl(math: Xml): Span {
	const attributesOf = ({ attributes }: Xml): Map<string, string> =>
		new Map(Object.entries(attributes) as [string, string][]);
	const reader = new MathReader(attributesOf(math));
	function readContent(element: Xml): string | undefined {
		for (const item of element.content) {
			if (typeof item === 'string') reader.text(item);
			else if (!item.name.startsWith('annotation')) {
				reader.start(item.name, attributesOf(item));
				readContent(item);
			}
		}
		return reader.end();
	}
	return { text: tidy(readContent(math) ?? ''), verbatim: true };
}
