import { isRecord } from '../values.ts';

type Args = Record<string, unknown>;

const NOTHING = /^\s*(?:null|none|undefined|\{\s*\}|\[\s*\])?\s*$/i;
const WHOLE_NUMBER = /^\s*(?:\d+|\d{1,3}(?:[,_]\d{3})+)(?:\.0+)?\s*$/;

function isBlank(value: unknown): boolean {
	return value === undefined || value === null || (typeof value === 'string' && value.trim() === '');
}

function isEmpty(value: unknown): boolean {
	return typeof value === 'object' && value !== null ? Object.keys(value).length === 0 : isBlank(value);
}

function meansNothing(value: unknown): boolean {
	return typeof value === 'string' ? NOTHING.test(value) : isEmpty(value);
}

/** The object or list that a text holds. Any other value stays as it is. */
function unpacked(value: unknown): unknown {
	if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
	try {
		return JSON.parse(value);
	} catch {
		return value;
	}
}

function word(value: unknown): unknown {
	return typeof value === 'string' ? value.trim().toLowerCase() : value;
}

function number(value: unknown): unknown {
	return typeof value === 'string' && WHOLE_NUMBER.test(value) ? Number(value.replace(/[,_]/g, '')) : value;
}

/** A model may fill in every field of the schema. Only a basic password may be empty and still count. */
function auth(given: unknown): unknown {
	const value = unpacked(given);
	if (!isRecord(value)) return value;
	const type = word(value.type);
	const fields = Object.entries(value).filter(
		([key, field]) => key !== 'type' && (!isBlank(field) || (key === 'password' && type === 'basic'))
	);
	return fields.length === 0 && meansNothing(type) ? undefined : { ...Object.fromEntries(fields), type };
}

const READERS: Record<string, (value: unknown) => unknown> = {
	ref: word,
	method: word,
	format: word,
	headers: unpacked,
	auth,
	timeoutMs: number,
	maxBytes: number,
	offset: number,
	maxChars: number,
};

/** Whether `json` is a text that already is the JSON of an object or list. */
export function isEncoded(json: unknown): json is string {
	return unpacked(json) !== json;
}

/** An empty `body` or `json` is content where it is the only content of a request that can have some. */
function dropEmptyContent(args: Args, forModel: boolean): void {
	const bodiless = args.method === undefined || args.method === 'get' || args.method === 'head';
	if (isEmpty(args.body) && (bodiless || typeof args.body !== 'string' || !isBlank(args.json))) args.body = undefined;
	if (bodiless && meansNothing(args.body)) args.body = undefined;
	if ((bodiless || !isBlank(args.body)) && meansNothing(args.json)) args.json = undefined;
	if (forModel && isBlank(args.json)) args.json = undefined;
}

/**
 * Arguments as small models write them, in the form that the schema asks for. This comes before every check, so what is
 * judged is what is sent. Whatever it cannot read is left for validation to refuse.
 */
export function tidyArguments(given: Args, forModel: boolean): Args {
	// V8 is slow to add a field to a spread copy.
	const args: Args = Object.assign({}, given);
	for (const name in args) {
		if (Object.hasOwn(READERS, name)) args[name] = meansNothing(args[name]) ? undefined : READERS[name]!(args[name]);
	}
	if (typeof args.url === 'string') args.url = args.url.trim();
	if (args.select !== undefined && (isEmpty(args.select) || args.select === 'null')) args.select = undefined;
	if (args.ref !== undefined && meansNothing(args.url)) args.url = undefined;
	if (typeof args.find === 'number') args.find = String(args.find);
	else if (args.find !== undefined && isEmpty(args.find)) args.find = undefined;
	if (args.body !== undefined || args.json !== undefined) dropEmptyContent(args, forModel);
	return args;
}
