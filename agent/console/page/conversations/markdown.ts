import type { Token } from 'markdown-it/browser';
import { copyButton } from '../ui/controls.ts';
import { add, codeBlock, h, marked, type Child } from '../ui/dom.ts';
import MarkdownIt from './markdownIt.ts';

type Tag = keyof HTMLElementTagNameMap;

/** All that an answer can become. A link or an image could carry data out past the guard, so neither is here. */
const TAGS: Tag[] = [
	'p',
	'ul',
	'ol',
	'li',
	'blockquote',
	'table',
	'thead',
	'tbody',
	'tr',
	'th',
	'td',
	'em',
	'strong',
	's',
];
/** An answer's headings rank below the page's own. */
const HEADINGS: Record<string, Tag> = { h1: 'h4', h2: 'h4', h3: 'h5', h4: 'h6', h5: 'h6', h6: 'h6' };
// Past any of these, an answer is shown as it was written. Its elements would stall the page, and the parser drops
// what is nested 100 deep.
const MAX_LENGTH = 200_000;
const MAX_BLOCK_TOKENS = 100_000;
const MAX_DEPTH = 40;

// Without `html`, tags stay text. A definition of a link would vanish from the answer, so it stays text too.
const parser = new MarkdownIt({ html: false }).disable('reference');
// An address is only ever shown, so it stays as the model wrote it.
parser.normalizeLink = parser.normalizeLinkText = (address) => address;
// A table's short rows are filled up with cells, so a little text can make millions of tokens.
parser.block.ruler.before('table', 'limit', (state) => {
	if (state.tokens.length <= MAX_BLOCK_TOKENS) return false;
	state.line = state.lineMax;
	return true;
});

function isTooDeep({ level, children }: Token): boolean {
	return level > MAX_DEPTH || Boolean(children?.some(isTooDeep));
}

function addressAfter(words: string, address: ReturnType<Token['attrGet']>): Child {
	const text = String(address ?? '');
	return text && text !== words && h('span', { class: 'address' }, marked(words ? ` (${text})` : text, 'prose'));
}

function elementFor(token: Token): HTMLElement {
	const element = h(HEADINGS[token.tag] ?? TAGS.find((tag) => tag === token.tag && !token.hidden) ?? 'span');
	if (element instanceof HTMLOListElement) element.start = Number(token.attrGet('start') ?? 1);
	const [align] = /right|center/.exec(String(token.attrGet('style'))) ?? [];
	if (align) element.className = align;
	return element;
}

function leafFor(token: Token): Child {
	const { type, content } = token;
	switch (type) {
		case 'inline':
			return build(token.children ?? [], h('bdi'));
		case 'softbreak':
		case 'hardbreak':
			return '\n';
		case 'hr':
			return h('hr');
		case 'code_inline':
			return h('code', {}, marked(content, 'prose'));
		case 'code_block':
		case 'fence':
			return h(
				'div',
				{ class: 'listing' },
				codeBlock(content.trimEnd(), 'prose'),
				copyButton('Copy code', () => content)
			);
		case 'image':
			return [marked(`[Image${content && ': '}${content}]`, 'prose'), addressAfter('Image', token.attrGet('src'))];
		default:
			return marked(content, 'prose');
	}
}

function build(tokens: Token[], root: HTMLElement): HTMLElement {
	const open: { element: HTMLElement; token: Token }[] = [];
	for (const token of tokens) {
		const parent = open.at(-1)?.element ?? root;
		if (token.nesting === 0) add(parent, leafFor(token));
		else if (token.nesting === 1) {
			const element = elementFor(token);
			add(parent, token.tag === 'table' ? h('div', { class: 'wide', tabindex: '0' }, element) : element);
			open.push({ element, token });
		} else {
			const closed = open.pop();
			if (closed?.token.tag === 'a')
				add(parent, addressAfter(closed.element.textContent, closed.token.attrGet('href')));
		}
	}
	return root;
}

/** The model's markdown as headings, lists, tables and code. It is built from the parser's tokens, and never from HTML. */
export function markdown(text: string): HTMLElement {
	const tokens = text.length <= MAX_LENGTH && parser.parse(text, {});
	const fits = tokens && tokens.length <= MAX_BLOCK_TOKENS && !tokens.some(isTooDeep);
	return fits
		? build(tokens, h('div', { class: 'document' }))
		: h('div', { class: 'document' }, codeBlock(text, 'prose'));
}
