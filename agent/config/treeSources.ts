import { showValue } from '../../utility/config/configError.ts';
import { DEFINITIONS, keysOf } from '../../utility/config/schema.ts';
import { closestName, looseName, spellingAdvice } from '../../utility/config/spelling.ts';
import { shorten } from '../../utility/text.ts';
import { isRecord } from '../../utility/values.ts';
import type { Variables } from './flatSources.ts';
import type { Route } from './merge.ts';
import { parseJson, pathOf } from './params.ts';
import { policyFault, type Problem } from './problems.ts';

const [HARPERS_KEY, BUILT_IN_AGENTS_KEY] = Object.keys(DEFINITIONS.agent.patternProperties).map(
	(pattern) => new RegExp(pattern)
) as [RegExp, RegExp];
/** Deeper than a slip of indentation can put a key. It also ends a search through a YAML alias to itself. */
const MAX_SEARCH_DEPTH = 5;

function isStray(path: readonly string[], value: unknown): boolean {
	const key = path.at(-1)!;
	const loose = looseName(key);
	if (path.length > 1) return loose === 'httpfetch';
	if (loose === 'agent') return key !== 'agent';
	// Another component may have any name.
	if (isRecord(value) && 'package' in value) return false;
	// Harper has a tls block of its own, and any program may have a proxy or rules.
	if (key === 'tls' || key === 'proxy') return false;
	if (key === 'rules') return Array.isArray(value) && value.some((rule) => isRecord(rule) && 'host' in rule);
	return /^(?:agent)?httpfetch/.test(loose) || pathOf(key) !== undefined || keysOf('httpFetch').includes(key);
}

/** Keys that belong under `agent` and stand elsewhere, where Harper would pass over them. */
function strays(tree: Record<string, unknown>, source: string, parents: readonly string[] = []): Problem[] {
	return Object.entries(tree).flatMap(([key, value]) => {
		const path = [...parents, key];
		if (path.length === 2 && path[0] === 'agent' && !HARPERS_KEY.test(key)) return [];
		if (isStray(path, value)) {
			const message = `${shorten(path.join('.'), 100)} (${showValue(value, key)}) is not read there; settings are nested under the root key agent, as agent: { httpFetch: { allow: [...] } }`;
			return policyFault(message, source, path);
		}
		return isRecord(value) && path.length < MAX_SEARCH_DEPTH ? strays(value, source, path) : [];
	});
}

function unknownKey(key: string, value: unknown, source: string): Problem {
	const name = `agent.${shorten(key, 100)}`;
	const path = ['agent', key];
	if (BUILT_IN_AGENTS_KEY.test(key)) {
		return { message: `${name} is a setting of Harper's built-in agent, and has no effect here`, source, path };
	}
	const nested = closestName(key, keysOf('agent')) ? undefined : closestName(key, keysOf('httpFetch'));
	const advice = nested
		? `did you mean agent.httpFetch.${nested}? Indent it under httpFetch`
		: spellingAdvice(key, keysOf('agent'));
	return policyFault(`${name} (${showValue(value, key)}) is not a setting; ${advice}`, source, path);
}

/** A route in the shape of the config file. Like Harper, it sets the leaves, and leaves their neighbours alone. */
export function treeRoute(root: Record<string, unknown>, source: string): Route {
	const { assignments, problems }: Route = { assignments: [], problems: strays(root, source) };
	const block = root.agent ?? {};
	if (!isRecord(block)) {
		problems.push(policyFault(`agent must be a block of settings; got ${showValue(block)}`, source, ['agent']));
		return { assignments, problems };
	}
	for (const [key, value] of Object.entries(block)) {
		const leaves = key === 'httpFetch' && isRecord(value) ? Object.entries(value) : [];
		if (leaves.length > 0)
			for (const [leaf, part] of leaves) assignments.push({ path: [key, leaf], value: part, source });
		else if (keysOf('agent').includes(key)) assignments.push({ path: [key], value, source });
		else if (!HARPERS_KEY.test(key)) problems.push(unknownKey(key, value, source));
	}
	return { assignments, problems };
}

/** One of Harper's variables that hold a whole config as JSON. */
export function jsonRoute(variables: Variables, name: string): Route {
	const text = variables[name]?.trim() || '{}';
	const root = parseJson(text);
	if (isRecord(root)) return treeRoute(root, name);
	// It may hold any of Harper's secrets, so none of it is shown.
	return { assignments: [], problems: [policyFault('the value must be a JSON object that gives each key once', name)] };
}
