import { showKey, showValue } from '../../utility/config/configError.ts';
import { DEFINITIONS, keysOf } from '../../utility/config/schema.ts';
import { closestName, looseName, spellingAdvice } from '../../utility/config/spelling.ts';
import type { Variables } from '../../utility/config/variables.ts';
import { isRecord } from '../../utility/values.ts';
import type { ConfigValue, ConfigSource } from './merge.ts';
import { guardedKey, guardedKeysIn, isBlock, parseJson, pathOf, type JsonVariable } from './params.ts';
import { placeOf, policyFault, type Origin, type Problem } from './problems.ts';

const [HARPERS_KEY, BUILT_IN_AGENTS_KEY] = Object.keys(DEFINITIONS.agent.patternProperties).map(
	(pattern) => new RegExp(pattern)
) as [RegExp, RegExp];
/** Deeper than a slip of indentation can put a key. It also ends a search through a YAML alias to itself. */
const MAX_SEARCH_DEPTH = 5;
/** Keys that limit the agent, and that no other program is likely to have. */
const DISTINCTIVE_KEYS = ['httpfetch', 'dataguard', 'modelproxy'];
/** The same, for keys that belong directly under `agent`, and so can also be indented too far. */
const APPROVAL_KEYS = ['selfapproval', 'approvalhours'];

function isMisplaced(path: readonly string[], value: unknown): boolean {
	const key = path.at(-1)!;
	const loose = looseName(key);
	if (APPROVAL_KEYS.includes(loose)) return path.length !== 2 || path[0] !== 'agent';
	// The schema judges the rest of the agent's own block.
	if (path.length > 1 && path[0] === 'agent' && !HARPERS_KEY.test(path[1]!)) return false;
	if (path.length > 1) return DISTINCTIVE_KEYS.includes(loose);
	if (loose === 'agent') return key !== 'agent';
	// Another component may have any name.
	if (isRecord(value) && 'package' in value) return false;
	// Harper has a tls block of its own, and any program may have a proxy or rules.
	if (key === 'tls' || key === 'proxy') return false;
	if (key === 'rules') return Array.isArray(value) && value.some((rule) => isRecord(rule) && 'host' in rule);
	if (key === 'sendTo' || key === 'confidential') return Array.isArray(value);
	const ours =
		[...keysOf('httpFetch'), 'maxSessionTokens', 'maxUserTokensPerDay', 'maxCostUsd'].includes(key) ||
		DISTINCTIVE_KEYS.includes(loose);
	return ours || /^(?:agent)?httpfetch/.test(loose) || pathOf(key) !== undefined;
}

/** Keys that belong under `agent` and stand elsewhere, where Harper would pass over them. */
function misplacedKeys(tree: Record<string, unknown>, origin: Origin, parents: readonly string[] = []): Problem[] {
	return Object.entries(tree).flatMap(([key, value]) => {
		const path = [...parents, key];
		if (isMisplaced(path, value)) {
			const message = `${path.map(showKey).join('.')} (${showValue(value, key)}) is not read there; settings are nested under the root key agent, as agent: { httpFetch: { allow: [...] } }`;
			return { ...policyFault(message, origin, path), meant: [guardedKey(key)] };
		}
		if (path.join() === 'proxy' && isRecord(value) && 'url' in value && !('package' in value)) {
			const message =
				'the agent does not use the root key proxy; its own go in agent.httpFetch.proxy and agent.modelProxy';
			return { message, ...placeOf(origin, path) };
		}
		return isRecord(value) && path.length < MAX_SEARCH_DEPTH ? misplacedKeys(value, origin, path) : [];
	});
}

function adviceOn(key: string): string {
	const [agents, policys] = [keysOf('agent'), keysOf('httpFetch')];
	if (Object.hasOwn(DEFINITIONS.dataGuard.properties, key)) return 'indent it under httpFetch.dataGuard';
	if (Object.hasOwn(DEFINITIONS.browse.properties, key)) return 'indent it under httpFetch.browse';
	if (['url', 'secret', 'consoleUrl'].includes(key)) return 'indent it under notify';
	const nested = policys.includes(key) || !closestName(key, agents) ? closestName(key, policys) : undefined;
	return nested ? `did you mean agent.httpFetch.${nested}? Indent it under httpFetch` : spellingAdvice(key, agents);
}

function unknownKey(key: string, value: unknown, origin: Origin): Problem {
	const name = `agent.${showKey(key)}`;
	const path = ['agent', key];
	if (BUILT_IN_AGENTS_KEY.test(key)) {
		const advice = keysOf('httpFetch').includes(key) ? `; ${adviceOn(key)}` : '';
		const message = `${name} is a setting of Harper's built-in agent, and has no effect here${advice}`;
		return { message, ...placeOf(origin, path) };
	}
	const message = `${name} (${showValue(value, key)}) is not a setting; ${adviceOn(key)}`;
	return { ...policyFault(message, origin, path), meant: [guardedKey(key)] };
}

function leaves(path: readonly string[], value: unknown, origin: Origin): ConfigValue[] {
	const parts = isBlock(path) && isRecord(value) ? Object.entries(value) : [];
	if (parts.length === 0) return [{ path, value, ...origin }];
	return parts.flatMap(([key, part]) => leaves([...path, key], part, origin));
}

/** A source in the shape of the config file. Like Harper, it sets the leaves, and leaves the keys beside them alone. */
export function treeSource(root: Record<string, unknown>, origin: Origin): ConfigSource {
	const { assignments, problems }: ConfigSource = { assignments: [], problems: misplacedKeys(root, origin) };
	const block = root.agent ?? {};
	if (!isRecord(block)) {
		problems.push(policyFault('agent must be a block of settings', origin, ['agent']));
		return { assignments, problems };
	}
	for (const [key, value] of Object.entries(block)) {
		if (keysOf('agent').includes(key)) assignments.push(...leaves([key], value, origin));
		else if (!HARPERS_KEY.test(key)) problems.push(unknownKey(key, value, origin));
	}
	return { assignments, problems };
}

/** One of Harper's variables that hold a whole config as JSON. */
export function jsonSource(variables: Variables, name: JsonVariable): ConfigSource {
	const origin: Origin = { kind: name === 'HARPER_DEFAULT_CONFIG' ? 'defaults' : 'json', source: name };
	const text = variables[name]?.trim() || '{}';
	const root = parseJson(text);
	if (isRecord(root)) return treeSource(root, origin);
	// It may hold any of Harper's secrets, so none of it is shown.
	const fault = policyFault('the value must be a JSON object that gives each key once', origin);
	return { assignments: [], problems: [{ ...fault, meant: guardedKeysIn(text) }] };
}

/** What Harper 4 writes into the file before the plugin loads. */
export function writtenByHarper(variables: Variables): ConfigValue[] {
	const names = ['HARPER_DEFAULT_CONFIG', 'HARPER_SET_CONFIG'] as const;
	return names.flatMap((name) => jsonSource(variables, name).assignments);
}
