import { oneLine, shorten } from '../text.ts';
import { isRecord } from '../values.ts';
import { ConfigError, showValue } from '../config/configError.ts';
import { compileCredentials } from './credentials.ts';
import { parseDenyRule } from './denyRules.ts';
import { EntryError, parseHostRule } from './hostRules.ts';
import type { HttpFetchConfig, HttpFetchOptions } from '../config/options.ts';
import { DEFINITIONS, keysOf, schemaError } from '../config/schema.ts';
import { spellingAdvice } from '../config/spelling.ts';

const PATH = ['agent', 'httpFetch'];

function parseException(entry: string): void {
	if (parseHostRule(entry).wildcard) throw new EntryError('is a wildcard');
}

const ENTRY_PARSERS = [
	['allow', parseHostRule],
	['deny', parseDenyRule],
	['allowPrivate', parseException],
] as const;

function checkKey(key: string, value: unknown): void {
	const known = keysOf('httpFetch');
	if (!known.includes(key)) {
		const name = `agent.httpFetch.${oneLine(shorten(key, 100))}`;
		throw new ConfigError(
			[...PATH, key],
			`${name} (${showValue(value, key)}) is not a setting; ${spellingAdvice(key, known)}`
		);
	}
	const error = schemaError('httpFetch', [...PATH, key], value);
	if (error) throw error;
}

function checkEntries(options: HttpFetchOptions): void {
	for (const [key, parse] of ENTRY_PARSERS) {
		options[key]?.forEach((entry, index) => {
			try {
				parse(entry);
			} catch (error) {
				if (!(error instanceof EntryError)) throw error;
				const expected = DEFINITIONS.httpFetch.properties[key].title;
				const message = `agent.httpFetch.${key} must be ${expected}; ${showValue(entry)} ${error.message}`;
				throw new ConfigError([...PATH, key, index], message);
			}
		});
	}
	compileCredentials(options.credentials ?? []);
}

/** Validates the object form, and gives a copy that later changes to `raw` do not reach. */
export function resolveOptions(raw: Record<string, unknown>): HttpFetchOptions {
	const given = Object.entries(raw).filter(([, value]) => value !== undefined);
	for (const [key, value] of given) checkKey(key, value);
	const options: HttpFetchOptions = structuredClone(Object.fromEntries(given));
	checkEntries(options);
	if (options.allow === undefined && options.publicOnly === undefined) {
		const message = `agent.httpFetch must state its reach with allow: [...], or with publicOnly: true or false; got ${showValue(raw)}`;
		throw new ConfigError(PATH, message);
	}
	for (const key of ['methods', 'approve'] as const) {
		if (options[key]) options[key] = options[key].map((method) => method.toUpperCase());
	}
	return options;
}

/**
 * Validates a value of `agent.httpFetch`. An absent value is `true`, and an empty `allow` list is `false`.
 * A `${VARIABLE}` in a credential must be set, and is left unexpanded.
 *
 * @throws {Error} When the value is malformed. The message names the key and the value, with secrets masked.
 */
export function resolveHttpFetchConfig(raw: unknown): HttpFetchConfig {
	if (raw === undefined) return true;
	if (typeof raw === 'boolean') return raw;
	if (!isRecord(raw)) {
		throw new ConfigError(PATH, `agent.httpFetch must be true, false, or { allow: [...] }; got ${showValue(raw)}`);
	}
	const options = resolveOptions(raw);
	return options.allow?.length === 0 ? false : options;
}
