import { getFormatFromId } from 'numfmt';
import type { Look } from '../types.ts';
import { isSymbolFont } from '../symbols.ts';
import { integer, type Xml } from '../xml.ts';
import { numberFormat, textFormat, type NumberFormat } from './numberFormat.ts';

export interface CellStyle {
	look: Look;
	number: NumberFormat;
	/** The words around a text. Undefined when a text is not shown. */
	text?: [string, string];
}

/** For a font of the styles, or of a run in a cell. */
export function lookOf(font: Xml | undefined): Look {
	const script = font?.value('vertAlign');
	const name = font?.value('name') ?? font?.value('rFont');
	return {
		strike: font?.flag('strike'),
		script: script === 'superscript' || script === 'subscript' ? script : undefined,
		font: isSymbolFont(name) ? name : undefined,
	};
}

export class Styles {
	readonly #formats: Xml[];
	readonly #fonts: Xml[];
	readonly #conditional: Xml[];
	readonly #codes: Map<string | undefined, string | undefined>;
	readonly #from1904: boolean;
	readonly #known = new Map<number, CellStyle>();

	constructor(styles: Xml, from1904: boolean) {
		this.#formats = styles.child('cellXfs')?.children('xf') ?? [];
		this.#fonts = styles.child('fonts')?.children('font') ?? [];
		this.#conditional = styles.child('dxfs')?.children('dxf') ?? [];
		const codes = styles.child('numFmts')?.children('numFmt') ?? [];
		this.#codes = new Map(codes.map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]));
		this.#from1904 = from1904;
	}

	get(index: number): CellStyle {
		let style = this.#known.get(index);
		if (!style) this.#known.set(index, (style = this.#read(index)));
		return style;
	}

	/** Whether a conditional format can change what a cell says, and not only its colour. */
	changesText(index: number): boolean {
		const format = this.#conditional[index];
		return Boolean(format?.child('numFmt') ?? format?.child('font')?.flag('strike'));
	}

	#read(index: number): CellStyle {
		const { numFmtId, fontId } = this.#formats[index]?.attributes ?? {};
		const look = lookOf(this.#fonts[integer(fontId, 0)]);
		const code = this.#codes.get(numFmtId) ?? getFormatFromId(integer(numFmtId, 0));
		return { look, number: numberFormat(code, this.#from1904), text: textFormat(code) };
	}
}
