import type { MediaType } from './mediaType.ts';

export const FORMATS = ['markdown', 'text', 'html', 'links', 'raw'] as const;
export type Format = (typeof FORMATS)[number];

export interface Link {
	text: string;
	href: string;
}

export interface EncodedText {
	bytes: Uint8Array;
	type: MediaType;
}

export interface ConversionJob {
	/** Bytes spare the caller's thread the decoding and the text. They may be moved away, so they are not used again. */
	html: string | EncodedText;
	format: Format;
	/** The page's final URL, against which relative links resolve. */
	url: string;
}

export interface Converted {
	/** Empty for `links`, and the page itself for `raw`. */
	body: string;
	title?: string;
	/** Only for `links`. */
	links?: Link[];
	/** True when a limit cost the result something that the page shows. */
	lossy: boolean;
}
