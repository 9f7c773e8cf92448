import { messageOf } from '../../values.ts';
import { compile, evaluate } from './evaluate.ts';
import { parseExact, stringifyExact, TooDeep } from './exactJson.ts';
import { MorePages } from './morePages.ts';
import { parseSource } from './parseSource.ts';
import { shapeOf } from './shape.ts';
import { SlipFinder } from './slips.ts';
import { MAX_JSON_NESTING, MAX_SELECT_GROWTH, type JsonSource, type SelectFault, type Selection } from './types.ts';

function isEmpty(value: unknown): boolean {
	return value === null || (typeof value === 'object' && Object.values(value).every(isEmpty));
}

/** It can take any time and memory, so it runs only in the document process. */
export function select(source: JsonSource, expression: string, linksOn = false): Selection | SelectFault {
	const { length } = 'text' in source ? source.text : source.scripts.join();
	try {
		const { data, skipped } = parseSource(source, parseExact);
		if (data === undefined) return { fault: 'not_json', detail: 'it is not valid JSON' };
		const compiled = compile(expression);
		const [finder, pages] = [new SlipFinder(compiled.root), new MorePages(data, linksOn)];
		const value = evaluate(compiled, data, [finder, pages]);
		const body = stringifyExact(value, length + MAX_SELECT_GROWTH);
		const empty = isEmpty(value);
		return {
			body,
			shape: shapeOf(empty ? data : value),
			empty,
			skipped,
			slips: finder.slips(data),
			morePages: pages.hiddenBy(value),
		};
	} catch (error) {
		if (error instanceof TooDeep)
			return { fault: 'json_nesting', detail: `it nests more than ${MAX_JSON_NESTING} levels deep` };
		const detail = error instanceof RangeError ? 'its value grows too large' : messageOf(error).replace(/\.$/, '');
		return { fault: 'select_failed', detail };
	}
}
