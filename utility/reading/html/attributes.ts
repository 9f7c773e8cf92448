import { GUTTER } from './codeCleanup.ts';
import { names, type Element } from './elements.ts';
import { addressOf, IMAGE_SOURCES } from './images.ts';
import { MAX_LABEL_LENGTH } from './limits.ts';
import type { Attributes } from './tokenize.ts';
import { tidy } from './whitespace.ts';

/** The only ones that are read. */
export const ATTRIBUTES = names(
	'alt alttext aria-checked aria-colindex aria-colspan aria-controls aria-expanded aria-haspopup aria-hidden ' +
		'aria-label aria-rowspan aria-selected checked class close colspan content data data-bs-target data-lang ' +
		'data-language data-line data-target encoding height hidden href http-equiv id itemprop itemtype linethickness ' +
		'name open placeholder role rowspan selected shadowrootmode start style title type value ' +
		IMAGE_SOURCES.join(' ')
);

const CODE_CELL = /(?:^|[\s_-])(?:code|lines?)(?:\s|$)/;
const LANGUAGE_CLASS = /(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?)([\w+#.-]{1,32})(?![^\s;])/;
const LANGUAGE_NAME = /^[\w+#.-]{1,32}$/;
const INPUTS_WITHOUT_TEXT = names('hidden password checkbox radio range color file');

/** Adds the attributes that the formats need. Without any, all occurrences share the one `element`. */
export function withAttributes(element: Element, attributes: Attributes, wrapperClass?: string): Element {
	const { name, kind, block } = element;
	switch (kind) {
		case 'link':
			return { name, kind, block, url: attributes.get('href'), label: labelOf(attributes) };
		case 'code':
		case 'preformatted': {
			const language = languageOf(attributes) ?? LANGUAGE_CLASS.exec(wrapperClass ?? '')?.[1];
			return language ? { name, kind, block, language } : element;
		}
		case 'list':
		case 'item': {
			const number = wholeNumber(attributes.get(kind === 'list' ? 'start' : 'value'));
			return number === undefined ? element : { name, kind, block, number };
		}
		case 'cell': {
			// https://html.spec.whatwg.org/#attr-tdth-colspan
			const columns = Math.min(wholeNumber(attributes.get('colspan') ?? attributes.get('aria-colspan')) || 1, 1000);
			const rows = Math.min(
				(wholeNumber(attributes.get('rowspan') ?? attributes.get('aria-rowspan')) ?? 1) || Infinity,
				65_534
			);
			const className = attributes.get('class') ?? '';
			const holds = GUTTER.test(className) ? 'numbers' : CODE_CELL.test(className) ? 'code' : undefined;
			const number = wholeNumber(attributes.get('aria-colindex'));
			return columns === 1 && rows === 1 && !holds && !number
				? element
				: { name, kind, block, columns, rows, holds, number };
		}
		case 'table':
			return /^(?:presentation|none)$/i.test(attributes.get('role') ?? '')
				? { name, kind, block, presentational: true }
				: element;
		default:
			return element;
	}
}

function labelOf(attributes: Attributes): string {
	const label = attributes.get('aria-label') ?? attributes.get('title') ?? '';
	return label.length > MAX_LABEL_LENGTH ? '' : tidy(label);
}

/** A link to what a frame shows. One of a pixel or none only counts visitors. */
export function frameLink(attributes: Attributes): Element | undefined {
	const url = addressOf(attributes) ?? attributes.get('data');
	if (!url || /^[01](?:px)?$/.test(attributes.get('height') ?? '')) return undefined;
	return { name: 'a', kind: 'link', block: false, url, label: labelOf(attributes) || 'Frame' };
}

export function isSelected(name: string, attributes: Attributes): boolean {
	if (name === 'option') return attributes.has('selected');
	return attributes.get('aria-selected') === 'true' && attributes.get('role') === 'option';
}

/** Undefined for anything but a checkbox or a radio button. */
export function checkboxOf(name: string, attributes: Attributes): Element | undefined {
	const type = attributes.get(name === 'input' ? 'type' : 'role')?.toLowerCase();
	if (type !== 'checkbox' && type !== 'radio') return undefined;
	const checked = attributes.has('checked') || attributes.get('aria-checked') === 'true';
	return { name: 'input', kind: 'checkbox', block: false, label: checked ? '[x]' : '[ ]' };
}

/** The words that an `<input>` shows. */
export function inputText(attributes: Attributes): string {
	const type = attributes.get('type')?.toLowerCase() ?? 'text';
	if (INPUTS_WITHOUT_TEXT.has(type)) return '';
	return attributes.get(type === 'image' ? 'alt' : 'value') || attributes.get('placeholder') || '';
}

function languageOf(attributes: Attributes): string | undefined {
	const named = attributes.get('data-lang') ?? attributes.get('data-language');
	return named && LANGUAGE_NAME.test(named) ? named : LANGUAGE_CLASS.exec(attributes.get('class') ?? '')?.[1];
}

function wholeNumber(value = ''): number | undefined {
	const digits = /^\s*(\d{1,8})(?!\d)/.exec(value)?.[1];
	return digits === undefined ? undefined : Number(digits);
}
