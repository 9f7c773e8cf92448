import { VOID, type Element, type Part } from './elements.ts';
import type { Budget } from './limits.ts';
import { Output } from './output.ts';
import type { UrlResolver } from './urlResolver.ts';
import { walk } from './walk.ts';
import { collapse } from './whitespace.ts';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Every tag is built here from the allow-list; nothing of the page's own markup is copied. */
export function writeHtml(parts: readonly Part[], resolve: UrlResolver, budget: Budget): string {
	const output = new Output(budget);
	const endTags: string[] = [];
	let preformatted = 0;
	let atBlockEdge = true;
	let spaceDue = false;

	const write = (html: string, block: boolean): void => {
		if (html === '') return;
		output.write(spaceDue && !block && !atBlockEdge ? ` ${html}` : html);
		spaceDue = false;
		atBlockEdge = block;
	};
	const text = (content: string): void => {
		if (preformatted > 0) return write(escape(content), false);
		const collapsed = collapse(content);
		spaceDue ||= collapsed.startsWith(' ');
		write(escape(collapsed.trim()), false);
		spaceDue ||= collapsed.endsWith(' ');
	};

	walk(parts, {
		text,
		start(element) {
			const { name, kind, block, label } = element;
			const attributes = attributesOf(element, resolve);
			if (attributes !== undefined) write(`<${name}${attributes}>`, block);
			else if (kind !== 'link' && label) text(` ${label} `);
			endTags.push(attributes === undefined || VOID.has(name) ? '' : `</${name}>`);
			if (kind === 'preformatted') preformatted++;
		},
		end({ kind, block }) {
			write(endTags.pop() ?? '', block);
			if (kind === 'preformatted') preformatted--;
		},
	});
	return output.finish();
}

/** Undefined for a checkbox, and for a link or an image that has no URL to show. */
function attributesOf(element: Element, resolve: UrlResolver): string | undefined {
	const { kind, label = '', language, number, columns = 1, rows = 1 } = element;
	if (kind === 'checkbox') return undefined;
	if (kind === 'link' || kind === 'image') {
		const url = resolve(element);
		if (url === undefined) return undefined;
		return kind === 'link' ? attribute('href', url) : attribute('src', url) + attribute('alt', label);
	}
	if (language) return attribute('class', `language-${language}`);
	if (number !== undefined && kind !== 'cell') return attribute(kind === 'list' ? 'start' : 'value', number);
	return (columns > 1 ? attribute('colspan', columns) : '') + (rows > 1 ? attribute('rowspan', rows) : '');
}

function attribute(name: string, value: string | number): string {
	return ` ${name}="${escape(String(value), /[&<>"]/g)}"`;
}

function escape(text: string, special = /[&<>]/g): string {
	return text.replace(special, (character) => ENTITIES[character] ?? '');
}
