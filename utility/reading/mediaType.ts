export interface MediaType {
	/** In lower case, without parameters. Null when the server named none. */
	essence: string | null;
	charset: string | undefined;
}

const ESSENCE = /^\s*([\w!#$%&'*+.^`|~-]{1,127}\/[\w!#$%&'*+.^`|~-]{1,127})\s*(?:[;,]|$)/;
const CHARSET = /;\s*charset\s*=\s*["']?([\w.:-]+)/i;

const TEXTUAL =
	/^text\/|\+(?:json|xml|yaml)$|^multipart\/form-data$|^application\/(?:x-)?(?:json|ndjson|jsonl|jsonlines|json-seq|xml|xml-dtd|yaml|javascript|ecmascript|www-form-urlencoded)$/;

/** A header that cannot be read counts as none. */
export function parseMediaType(header: string | undefined): MediaType {
	if (header === undefined) return { essence: null, charset: undefined };
	return { essence: ESSENCE.exec(header)?.[1]?.toLowerCase() ?? null, charset: CHARSET.exec(header)?.[1] };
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

export const SNIFFED_BYTES = 1445;
const TEXT_CONTROLS = new Set([0x09, 0x0a, 0x0c, 0x0d, 0x1b]);

// https://mimesniff.spec.whatwg.org/#rules-for-text-or-binary
export function looksBinary(start: Buffer): boolean {
	const mark = start.toString('hex', 0, 2);
	if (mark === 'feff' || mark === 'fffe') return false;
	return start.subarray(0, SNIFFED_BYTES).some((byte) => byte < 0x20 && !TEXT_CONTROLS.has(byte));
}
