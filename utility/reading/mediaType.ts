export interface MediaType {
	/** In lower case, without parameters. Null when the server named none. */
	essence: string | null;
	charset: string | undefined;
}

const ESSENCE = /^\s*([\w!#$%&'*+.^`|~-]{1,127}\/[\w!#$%&'*+.^`|~-]{1,127})\s*(?:;|$)/;
const CHARSET = /;\s*charset\s*=\s*["']?([\w.:-]+)/i;

const TEXTUAL =
	/^text\/|\+(?:json|xml|yaml)$|^multipart\/form-data$|^application\/(?:x-)?(?:json|ndjson|jsonl|jsonlines|json-seq|xml|xml-dtd|yaml|javascript|ecmascript|www-form-urlencoded)$/;

/** The values of a header that was repeated. A comma inside quotes separates nothing. */
const VALUES = /(?:[^",]|"(?:[^"\\]|\\.)*"?)+/g;

// https://fetch.spec.whatwg.org/#concept-header-extract-mime-type
export function parseMediaType(header: string | readonly string[] | undefined): MediaType {
	const type: MediaType = { essence: null, charset: undefined };
	const joined = typeof header === 'string' ? header : (header?.join(',') ?? '');
	let firstCharset: string | undefined;
	for (const value of joined.includes(',') ? (joined.match(VALUES) ?? []) : [joined]) {
		const essence = ESSENCE.exec(value)?.[1]?.toLowerCase();
		if (essence === undefined || essence === '*/*') continue;
		const charset = CHARSET.exec(value)?.[1];
		if (essence !== type.essence) firstCharset = charset;
		type.essence = essence;
		type.charset = charset ?? firstCharset;
	}
	// Without a type, a charset is still the best that there is to go on.
	if (type.essence === null) type.charset = CHARSET.exec(joined)?.[1];
	return type;
}

export function isTextual(essence: string): boolean {
	return TEXTUAL.test(essence);
}

export function isHtml(essence: string | null): boolean {
	return essence === 'text/html' || essence === 'application/xhtml+xml';
}

export function isJson(essence: string | null): boolean {
	return essence !== null && /[/+]json$/.test(essence);
}
