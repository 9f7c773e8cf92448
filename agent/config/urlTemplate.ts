const PLACEHOLDER = /\{([^{}]+)\}/g;
const ONE_PLACEHOLDER = /^\{[^{}]+\}$/;
const FIXED_ORIGIN = /^https?:\/\/[^/?#\\{}\s]+(?:[/?#]|$)/i;
/** The separator may be encoded, since some servers decode a path before they resolve it. Others cut a segment at `;`. */
const DOT_SEGMENT = /(?:[/\\]|%2f|%5c)(?:\.|%2e){1,2}(?:[/\\;]|%2f|%5c|%3b|$)/i;

function hasDotSegment(url: string): boolean {
	return DOT_SEGMENT.test(url.replace(/[?#].*/s, ''));
}

export function attributesIn(template: string): string[] {
	return [...template.matchAll(PLACEHOLDER)].map(([, name]) => name!);
}

/** Whether a row gives the whole URL, and so its host. */
export function isWholeUrl(template: string): boolean {
	return ONE_PLACEHOLDER.test(template);
}

/** Completes a sentence that starts with the setting. It shows none of the template, which may hold a key. */
export function templateFault(template: string): string | undefined {
	if (isWholeUrl(template)) return undefined;
	if (template.includes('${')) return 'takes no ${VARIABLE}; a secret goes in agent.httpFetch.credentials';
	const sample = template.replace(PLACEHOLDER, 'x');
	if (/[{}]/.test(sample)) return 'has a brace that is not part of an {attribute}';
	if (!FIXED_ORIGIN.test(template) || !URL.canParse(sample)) {
		return "must be one attribute, as in '{website}', or start with a fixed host, as in 'https://example.com/{id}'";
	}
	return hasDotSegment(sample) ? 'must have no . or .. in its path' : undefined;
}

/** @throws {Error} When the row's values make no URL, or one at another place than the template means. */
export function expandUrl(template: string, values: Record<string, unknown>): string {
	function textAt(name: string): string {
		const value = values[name] ?? '';
		const text = value instanceof Date ? value.toJSON() : typeof value === 'object' ? null : String(value as string);
		if (text === null) throw new Error(`${name} is neither text nor a number, so the row has no URL`);
		if (text.trim() === '') throw new Error(`${name} is empty, so the row has no URL`);
		return text.trim().toWellFormed();
	}
	if (isWholeUrl(template)) return textAt(template.slice(1, -1));
	const url = template.replace(PLACEHOLDER, (_, name: string) => encodeURIComponent(textAt(name)));
	if (hasDotSegment(url)) throw new Error("the row's value would lead out of the URL's path");
	return url;
}
