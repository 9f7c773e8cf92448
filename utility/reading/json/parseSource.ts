import type { JsonSource } from './types.ts';

/** What some APIs put first so that a browser cannot run their reply as a script. */
const SCRIPT_GUARD = /^\)\]\}',?\s/;
/** JSON text sequences (RFC 7464) start each value with a record separator. */
const RECORD_SEPARATOR = '\x1e';

type Parse = (text: string) => unknown;

function attempt(parse: Parse, text: string): unknown {
	try {
		return parse(text);
	} catch (error) {
		if (error instanceof SyntaxError) return undefined;
		throw error;
	}
}

function parseLines(parse: Parse, text: string): unknown[] | undefined {
	const values: unknown[] = [];
	for (const [line] of text.replaceAll(RECORD_SEPARATOR, '\n').matchAll(/\S[^\n]*/g)) {
		const value = attempt(parse, line);
		if (value === undefined) return undefined;
		values.push(value);
	}
	return values;
}

/** One value, or a list of the lines or scripts where there are several. Undefined when it is not JSON. */
export function parseSource(source: JsonSource, parse: Parse): { data: unknown; skipped: number } {
	if ('scripts' in source) {
		// Pages leave line breaks in their strings.
		const values = source.scripts.map((script) => attempt(parse, script.replace(/[\t\n\r]/g, ' ')));
		const valid = values.filter((value) => value !== undefined);
		return { data: valid.length > 1 ? valid : valid[0], skipped: values.length - valid.length };
	}
	const text = source.text.replace(SCRIPT_GUARD, '');
	let data = source.lines ? parseLines(parse, text) : undefined;
	if (data) return { data, skipped: 0 };
	const whole = attempt(parse, text);
	if (whole !== undefined) return { data: whole, skipped: 0 };
	data = parseLines(parse, text);
	return { data: data?.length ? data : undefined, skipped: 0 };
}
