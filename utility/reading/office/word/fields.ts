import type { Span } from '../types.ts';
import type { Writer } from '../writer.ts';
import { integer, type Xml } from '../xml.ts';

export interface Field {
	code: string;
	/** The state of a form's check box or list. */
	form?: Xml;
	/** Whether its code has ended, and its result begun. */
	separated: boolean;
	hasResult: boolean;
	/** Whether a paragraph ended within its code. */
	ranOn?: boolean;
}

const RUBY = /\\o(?:\\a\w)?\s*\(\\s\\up\s*\d+\((.*?)\)[,;](.*)\)/;

export function linkOf({ code }: Pick<Field, 'code'>): string | undefined {
	if (!/^\s*HYPERLINK\s/i.test(code)) return undefined;
	const place = /\\l\s+"([^"]*)"/.exec(code)?.[1];
	const [, quoted, bare] =
		/^\s*\w+\s+(?:"([^"]*)"|(\S+))/.exec(code.replace(/\\[lot]\s+"[^"]*"|\s\\[hmn]\b/g, '')) ?? [];
	const address = quoted ?? bare;
	return address && (place ? `${address}#${place}` : address);
}

export function isPageNumber({ code }: Pick<Field, 'code'>): boolean {
	return /^\s*(?:PAGE|NUMPAGES|SECTIONPAGES)\b/i.test(code);
}

/** What Word draws for a field of which it stores no result. */
export function drawnField({ code, form }: Field, writer: Writer): Span | undefined {
	const box = form?.child('checkBox');
	if (box) return { text: (box.flag('checked') ?? box.flag('default')) ? '[x]' : '[ ]', verbatim: true };
	const list = form?.child('ddList');
	if (list)
		return {
			text: list.children('listEntry')[integer(list.value('result') ?? list.value('default'), 0)]?.attributes.val ?? '',
		};

	const [, name = '', rest = ''] = /^\s*(\w+|=)\s*(.*)/s.exec(code) ?? [];
	switch (name.toUpperCase()) {
		case 'SYMBOL':
			return {
				text: String.fromCharCode(Number(rest.split(/\s/)[0]) || 0xfffd),
				font: /\\f\s+"([^"]*)"/.exec(rest)?.[1],
			};
		case 'MACROBUTTON':
		case 'GOTOBUTTON':
			return { text: rest.replace(/^\S+\s*/, '').trim(), placeholder: /^(?:NoMacro|DoFieldClick)\b/i.test(rest) };
		case 'EQ': {
			const [, guide, base] = RUBY.exec(rest) ?? [];
			return { text: base ? `${base}(${guide})` : rest.trim() };
		}
	}
	if (/^(?:=|AUTONUM\w*|LISTNUM|TOC|DATE|TIME|REF|SEQ|DOCPROPERTY|INCLUDETEXT)$/i.test(name)) writer.note('emptyField');
	return undefined;
}
