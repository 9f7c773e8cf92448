export const FORMATS = ['main', 'markdown', 'text', 'html', 'links', 'raw'] as const;
export type Format = (typeof FORMATS)[number];

export interface Link {
	text: string;
	href: string;
}

export interface ConversionJob {
	html: string;
	format: Format;
	/** The page's final URL, against which relative links resolve. */
	url: string;
	/** True for a page served as XHTML, where `<script/>` is a whole element. */
	xhtml?: boolean;
	/** The fragment of the URL, as it stands there, without its `#`. It changes nothing but `section`. */
	fragment?: string;
}

/** Our own words for what `main` can leave out, fit for a note. */
export type OmittedKind = 'contact details' | 'comments' | 'forms' | 'frames' | 'sidebars' | 'navigation';

export interface Converted {
	/** Empty for `links`, and the page itself for `raw`. */
	body: string;
	title?: string;
	/** Only for `links`. */
	links?: Link[];
	/** True when a limit cost the result something that the page shows. */
	lossy: boolean;
	/** Only for `main`, when it left something out: that text, without markup or link targets. */
	omitted?: string;
	/** What `main` left out, as far as that has a name. A frame has no text, so this can come without `omitted`. */
	omittedKinds?: OmittedKind[];
	/** Where in `body` the element that `fragment` names starts, or that `main` left it out. Not for `links` or `raw`. */
	section?: number | 'omitted';
	/** The text of each JSON-LD script, which may not be valid JSON. */
	jsonLd?: string[];
	/** True when the page has scripts and shows next to no text without them. */
	needsScripts?: boolean;
	/** The absolute http(s) URL to which a `<meta>` refresh sends a browser. The page chose it. */
	refresh?: string;
}
