import { parseDocument } from 'yaml';
import { CONFIG_PARAMS } from '../../utility/hdbTerms.ts';
import { DEFINITIONS } from '../../utility/config/schema.ts';
import { closestName, looseName } from '../../utility/config/spelling.ts';
import { valueAt } from '../../utility/values.ts';

export const FLAT_NAMES: readonly string[] = Object.values(CONFIG_PARAMS);
/** Harper's variables that hold a whole config as JSON, lowest first. */
export const JSON_VARIABLES = ['HARPER_DEFAULT_CONFIG', 'HARPER_CONFIG', 'HARPER_SET_CONFIG'] as const;
const PATHS = new Map(FLAT_NAMES.map((name) => [name.toLowerCase(), name.split('_').slice(1)]));

/** The keys under `agent` that a flat name stands for, in any case. */
export function pathOf(flatName: string): string[] | undefined {
	return PATHS.get(flatName.toLowerCase());
}

/** Whether a flat name, however it is spelled, is aimed at the policy. */
export function aimsAtPolicy(flatName: string): boolean {
	const meant = closestName(flatName, FLAT_NAMES) ?? flatName;
	return looseName(meant).startsWith(looseName(CONFIG_PARAMS.AGENT_HTTPFETCH));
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
export function castValue([key = '']: readonly string[], value: unknown): unknown {
	if (typeof value !== 'string') return value;
	const text = value.trim();
	if (valueAt(DEFINITIONS.agent.properties, [key, 'type']) === 'string') return text;
	if (/^(?:true|false)$/i.test(text)) return text.toLowerCase() === 'true';
	if (/^-?\d+(?:\.\d+)?$/.test(text)) return Number(text);
	return /^[[{]/.test(text) ? (parseJson(text) ?? text) : text;
}
