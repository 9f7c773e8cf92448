// Parsing JSON that is nested millions deep takes seconds, so its depth is judged from the text.

/** For a call's arguments, and for reasoning. */
export const MAX_DEPTH = 200;

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/** The text with `null` for each list or object below that depth. It is the same text when there is none. */
export function pruned(json: string, maxDepth: number): string {
	let kept = '';
	let keptFrom = 0;
	let depth = 0;
	let inString = false;
	for (let index = 0; index < json.length; index++) {
		const code = json.charCodeAt(index);
		if (inString) {
			if (code === BACKSLASH) index++;
			else inString = code !== QUOTE;
		} else if (code === QUOTE) inString = true;
		else if (code === OPEN_LIST || code === OPEN_OBJECT) {
			if (depth++ === maxDepth) kept += `${json.slice(keptFrom, index)}null`;
		} else if ((code === CLOSE_LIST || code === CLOSE_OBJECT) && --depth === maxDepth) keptFrom = index + 1;
	}
	return depth > maxDepth ? kept : kept + json.slice(keptFrom);
}

export function isTooDeep(json: string): boolean {
	return pruned(json, MAX_DEPTH) !== json;
}

/** What is too deep in a part of this text is still too deep afterwards, but costs nothing to parse or to store. */
export function bounded(json: string): string {
	return pruned(json, MAX_DEPTH + 20);
}
