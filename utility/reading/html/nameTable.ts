const SLOTS = 2048;

function slotOf(text: string, start: number, end: number): number {
	const length = end - start;
	const middle = text.charCodeAt(start + (length >> 1));
	return (text.charCodeAt(start) * 331 + middle * 67 + text.charCodeAt(end - 1) * 13 + length) % SLOTS;
}

/**
 * Reads the name of a tag or an attribute in lower case. A common name comes back as the same string each time, which
 * spares making it, and hashing it again for each lookup.
 */
export function createNameReader(common: Iterable<string>): (html: string, start: number, end: number) => string {
	const table = Array.from({ length: SLOTS }, () => '');
	for (const name of common) table[slotOf(name, 0, name.length)] ||= name;
	return (html, start, end) => {
		const name = table[slotOf(html, start, end)] ?? '';
		let same = name.length === end - start;
		for (let index = 0; same && index < name.length; index++) {
			same = name.charCodeAt(index) === html.charCodeAt(start + index);
		}
		return same ? name : html.slice(start, end).toLowerCase();
	};
}
