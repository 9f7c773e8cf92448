// All that reading is given, and what it makes of it on the way to a result.
import type { Scrub, Scrubbed } from '../scrubbed.ts';
import type { ContentKind } from './contentKind.ts';
import type { Layout } from './find/search.ts';
import type { MediaType } from './mediaType.ts';
import type { Format } from './types.ts';

/** A whole response as the gate gives it. Every text in it has been scrubbed. */
export interface ScrubbedResponse {
	status: number;
	headers: Record<string, Scrubbed>;
	/** Without its fragment. */
	finalUrl: string;
	/** Of the URL that was asked for, or of a redirect that named one. It has no `#`, and is still percent-encoded. */
	fragment: string;
	host: string;
	type: MediaType;
	kind: ContentKind;
	/** Text for the kinds `html` and `text`. For a whole file, its bytes, which may hold a secret. Otherwise empty. */
	content: Scrubbed | Buffer;
	/** Whether content was lost, to `maxBytes`, a reset or the deadline. */
	truncated: boolean;
	/** Set when the body is longer than `maxBytes`. The policy admits up to `ceiling`, unless the data guard `fixed` it. */
	cut: { maxBytes: number; ceiling: number; fixed: boolean } | undefined;
	/** Bytes that did not decode stand as U+FFFD in its text. */
	undecoded?: boolean;
	/** It is a stream that the deadline ended. */
	stillOpen: boolean;
	/** It is a redirect whose target needs approval. */
	redirectHeld: boolean;
	scrub: Scrub;
	/** Whose turns its conversions take. */
	user: string | undefined;
}

/** How a call wants to see a response. */
export interface View {
	/** Without one, HTML is not looked at. */
	format: Format | undefined;
	find?: string;
	select?: string;
	offset: number;
	maxChars: number;
	/** For the whole result, as JSON. */
	maxResultBytes: number | undefined;
	forModel: boolean;
}

/** What a conversion gives. Text that it made must pass `scrub` before it is searched or cut, and these types say so. */
export interface Content {
	body: Scrubbed;
	title?: string;
	links?: { text: Scrubbed; href: Scrubbed }[];
	/** The text that `main` left out. */
	omitted?: Scrubbed;
	layout?: Layout;
	/** Where the section that the URL's fragment names starts. */
	section?: number;
	/** Of JSON, once it is known. Null for what is not JSON. */
	shape?: Scrubbed | null;
	/** A `select` found nothing, and `shape` is that of what it looked at. */
	selectedNothing?: boolean;
	note?: string;
	/** Whether content was lost. */
	truncated: boolean;
}

/** A response as text, before it is searched or paged. */
export interface Document extends Content, Pick<ScrubbedResponse, 'status' | 'headers' | 'finalUrl'> {
	ref: string;
	contentType: string | null;
}
