// A definition is sent with every request to the model, and a result with every later one. Other callers get both whole.
import { parseUrl } from '../../utility/gate/policy/url.ts';
import type { HttpFetchResult } from '../../utility/reading/result.ts';
import { valueAt } from '../../utility/values.ts';
import type { ToolDefinition } from '../model/message.ts';
import type { HttpFetchTool } from './httpFetchTool.ts';
import { withoutBounds } from './withoutBounds.ts';

/** Those that say where to go on, when, or what went wrong. */
const USEFUL_HEADER =
	/^(?:link|allow|refresh|www-authenticate|content-(?:range|disposition)|deprecation|sunset|warning)$|location|retry-after|rate-?limit|(?:^|-)(?:total|count|pages?|pagination|cursor|next|continuation|error)(?:-|$)/;
const LEFT_OUT = /Left out as not the main content: (\d+) character[^.]*\.[^.]*\. ?/;

const SHORTER: Record<string, object> = {
	ref: { type: 'string', description: 'In place of url; sends nothing.' },
	json: { type: 'object' },
	auth: {
		type: 'object',
		description: '{type:bearer,token}, {type:basic,username,password} or {type:header,name,value}',
	},
	timeoutMs: { type: 'integer' },
	maxBytes: { type: 'integer' },
};

function shortDefinition({ parameters, ...definition }: ToolDefinition): ToolDefinition {
	const properties = Object.entries(parameters.properties as Record<string, object>).map(([name, schema]) => [
		name,
		name === 'format'
			? { ...schema, description: 'Default main, which omits menus. raw adds all headers.' }
			: (SHORTER[name] ?? schema),
	]);
	return { ...definition, parameters: withoutBounds({ ...parameters, properties: Object.fromEntries(properties) }) };
}

function shortResult(result: HttpFetchResult, args: unknown): object {
	const [url, method, format] = ['url', 'method', 'format'].map((key) => valueAt(args, [key]));
	const wantsAll = format === 'raw' || String(method).toUpperCase() === 'HEAD';
	// An API may want its ETag back with a write.
	const isUseful = (name: string): boolean =>
		USEFUL_HEADER.test(name) || (name === 'etag' && /json|xml/.test(result.contentType ?? ''));
	const note = result.note?.replace(LEFT_OUT, (words, count) => (words.length > Number(count) ? '' : words));
	return {
		...result,
		toJSON: undefined,
		headers: Object.fromEntries(Object.entries(result.headers).filter(([name]) => wantsAll || isUseful(name))),
		finalUrl: result.finalUrl === parseUrl(url)?.href ? undefined : result.finalUrl,
		note: note?.trimEnd() || undefined,
	};
}

/** `http_fetch` as the agent's model sees it. A result stays whole for our own code, and is short as JSON. */
export function forAgent(tool: HttpFetchTool): HttpFetchTool {
	return {
		...tool,
		modelDef: shortDefinition(tool.modelDef),
		sideDef: shortDefinition(tool.sideDef),
		async handler(args, ctx) {
			const result = await tool.handler(args, ctx);
			if (!ctx?.forModel) return result;
			return Object.assign(result, {
				toJSON(this: HttpFetchResult) {
					return shortResult(this, args);
				},
			});
		},
	};
}
