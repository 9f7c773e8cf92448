import { parseDocument } from 'yaml';
import { DEFINITIONS, keysOf } from '../../utility/config/schema.ts';
import { closestName, looseName } from '../../utility/config/spelling.ts';
import { valueAt } from '../../utility/values.ts';

/** Every setting in Harper's flat spelling. Variables, flags and `set_configuration` all take these names. */
export const CONFIG_PARAMS: Readonly<Record<string, string>> = Object.freeze(
	Object.fromEntries(
		[...keysOf('agent'), ...keysOf('httpFetch').map((key) => `httpFetch_${key}`)].map((key) => [
			`AGENT_${key.toUpperCase()}`,
			`agent_${key}`,
		])
	)
);

/** The settings that are blocks of further settings, by their flat names. */
const BLOCKS = {
	agent_httpFetch: DEFINITIONS.httpFetch,
	agent_httpFetch_dataGuard: DEFINITIONS.dataGuard,
	agent_httpFetch_browse: DEFINITIONS.browse,
	agent_httpFetch_proxy: DEFINITIONS.proxy,
	agent_modelProxy: DEFINITIONS.proxy,
	agent_notify: DEFINITIONS.notify,
	agent_notify_proxy: DEFINITIONS.proxy,
};
const NESTED_NAMES = Object.entries(BLOCKS).flatMap(([block, { properties }]) =>
	Object.keys(properties).map((key) => `${block}_${key}`)
);
export const FLAT_NAMES: readonly string[] = [...new Set([...Object.values(CONFIG_PARAMS), ...NESTED_NAMES])];
/** Harper's variables that hold a whole config as JSON, lowest first. */
export const JSON_VARIABLES = ['HARPER_DEFAULT_CONFIG', 'HARPER_CONFIG', 'HARPER_SET_CONFIG'] as const;
export type JsonVariable = (typeof JSON_VARIABLES)[number];
const PATHS = new Map(FLAT_NAMES.map((name) => [name.toLowerCase(), name.split('_').slice(1)]));
/** Without one of these the agent would do more, so a slip at its name counts as a malformed value. */
const GUARDED_KEYS = [
	'httpFetch',
	'modelProxy',
	'maxSessionTokens',
	'maxUserTokensPerDay',
	'maxCostUsd',
	'selfApproval',
	'approvalHours',
];
/** Names that are guessed, and too far from the real one to be a typo. */
const SYNONYMS = {
	selfApproval: /selfappro|approv\w*(?:self|own)/,
	approvalHours: /approv\w*(?:hour|min|sec|day|time|ttl|expir)/,
};

/** The keys under `agent` that a flat name stands for, in any case. */
export function pathOf(flatName: string): string[] | undefined {
	return PATHS.get(flatName.toLowerCase());
}

/** Whether a variable gives settings, as against a value that a setting names. */
export function isSourceVariable(name: string): boolean {
	const slip = /^\s*agent/i.test(name) && guardedKey(name) !== undefined;
	return slip || pathOf(name) !== undefined || JSON_VARIABLES.some((known) => known === name);
}

export function isBlock(path: readonly string[]): boolean {
	return (path[0] === 'models' && path.length <= 2) || Object.hasOwn(BLOCKS, ['agent', ...path].join('_'));
}

function schemaAt(path: readonly string[]): unknown {
	const parent = path.length === 1 ? DEFINITIONS.agent : valueAt(BLOCKS, [['agent', ...path.slice(0, -1)].join('_')]);
	return valueAt(parent, ['properties', path.at(-1)!]);
}

export function isList(path: readonly string[]): boolean {
	const schema = schemaAt(path);
	return valueAt(schema, ['type']) === 'array' || valueAt(schema, ['$ref']) === '#/definitions/entries';
}

/** The guarded key that a name is aimed at, however it is spelled, and with or without `agent` before it. */
export function guardedKey(name: string): string | undefined {
	const flat = `agent${looseName(name).replace(/^agent/, '')}`;
	const meant = looseName(closestName(flat, FLAT_NAMES) ?? flat);
	return (
		GUARDED_KEYS.find((key) => meant.startsWith(looseName(`agent${key}`))) ??
		Object.entries(SYNONYMS).find(([, pattern]) => pattern.test(flat.slice(0, 100)))?.[0]
	);
}

/** The guarded keys that a text names, for one that cannot be parsed. */
export function guardedKeysIn(text: string): string[] {
	const loose = looseName(text);
	return GUARDED_KEYS.filter((key) => loose.includes(looseName(key)));
}

/** Undefined for what is not JSON, and for an object that gives a key twice, of which `JSON.parse` keeps the last. */
export function parseJson(text: string): unknown {
	try {
		const value: unknown = JSON.parse(text);
		const ambiguous = text.includes('{') && parseDocument(text).errors.some(({ code }) => code === 'DUPLICATE_KEY');
		return ambiguous ? undefined : value;
	} catch {
		return undefined;
	}
}

/** Reads text as Harper reads its own variables. What it cannot read stays text, for validation to name. */
export function castValue(path: readonly string[], value: unknown): unknown {
	if (typeof value !== 'string') return value;
	const text = value.trim();
	if (valueAt(schemaAt(path), ['type']) === 'string') return text;
	if (/^(?:true|false)$/i.test(text)) return text.toLowerCase() === 'true';
	if (/^-?(?:\d+|\d*\.\d+)$/.test(text)) return Number(text);
	return /^[[{]/.test(text) ? (parseJson(text) ?? text) : text;
}
