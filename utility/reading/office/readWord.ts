import mammoth from 'mammoth';
import { convertHtml } from '../html/convertHtml.ts';
import type { Format } from '../types.ts';
import { repack, type Parts } from './archive.ts';
import type { OfficeText } from './types.ts';

const OPTIONS = {
	styleMap: ["p[style-name='Title'] => h1:fresh", 'p.Title => h1:fresh'],
	includeEmbeddedStyleMap: false,
	externalFileAccess: false,
	// An image gives its description alone.
	convertImage: mammoth.images.imgElement(() => Promise.resolve({ src: 'data:,' })),
};

/** A web page's table that holds a heading is taken for layout, and loses its columns. */
const HEADING_IN_CELL = /(<td[^<>]*>)<h\d>(.*?)<\/h\d>/g;

export async function readWord(parts: Parts, format: Format, url: string): Promise<OfficeText> {
	const { value } = await mammoth.convertToHtml({ buffer: repack(parts) }, OPTIONS);
	const html = value.replace(HEADING_IN_CELL, '$1<p>$2</p>');
	const { body, links, lossy } = convertHtml({ html, url, format });
	return { body, links, lossy };
}
