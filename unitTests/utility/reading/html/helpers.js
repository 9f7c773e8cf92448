import MarkdownIt from 'markdown-it';
import { parse } from 'parse5';
import { convertHtml } from '../../../../utility/reading/html/convertHtml.ts';

export const PAGE_URL = 'https://docs.test/v2/start';

export const convert = (html, format = 'markdown') => convertHtml({ html, format, url: PAGE_URL });
export const markdown = (html) => convert(html).body;
export const text = (html) => convert(html, 'text').body;

const renderer = new MarkdownIt({ html: true });
// Otherwise the renderer's own filter would hide an unsafe link from the tests.
renderer.validateLink = () => true;
export const render = (source) => renderer.render(source);

/** Every node that a browser would make of `html`, in order, without the frame that parsing adds. */
export function nodesOf(html) {
	const below = (node) => (node.content ?? node).childNodes?.flatMap((child) => [child, ...below(child)]) ?? [];
	return below(parse(html, { scriptingEnabled: false })).filter((node) => !/^(html|head|body)$/.test(node.nodeName));
}

export const textOf = (html) =>
	nodesOf(html)
		.map((node) => node.value ?? '')
		.join('');

export const escapeHtml = (source) => source.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
