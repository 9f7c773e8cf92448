import { isIPv6 } from 'node:net';
import type { ConfigPath } from '../../config/configError.ts';
import { expandVariables, isOnlyVariable, type Variables } from '../../config/variables.ts';
import { HostRules, parseEntryAt, parseHostRule, type HostRule } from './hostRules.ts';
import { parseRange, Ranges, type RangeRule } from './ranges.ts';
import type { Target } from './target.ts';

/** Whether a request to the target goes direct. */
export type Bypass = (target: Target) => boolean;

const EVERY_HOST = '*';
const SEPARATORS = /[\s,]+/;

function parseWord(word: string, withSubdomains: boolean): (HostRule | RangeRule)[] {
	const range = parseRange(word);
	if (range) return [range];
	const rule = parseHostRule(isIPv6(word) ? `[${word}]` : word.replace(/^\./, ''));
	return withSubdomains || word.startsWith('.') ? [rule, { ...rule, wildcard: true }] : [rule];
}

function expanded(text: string, variables: Variables): string {
	// An empty NO_PROXY is usual, and means no host.
	const isEmpty = isOnlyVariable(text) && variables[text.slice(2, -1)]?.trim() === '';
	return isEmpty ? '' : expandVariables(text, variables);
}

/**
 * A name that is a list's whole entry stands for itself, as in `allow`. Any other text is read as curl reads
 * `NO_PROXY`: a name covers its subdomains, and a range holds only for an address that is written in the URL.
 *
 * @throws {VariableError | ConfigError}
 */
export function compileBypass(given: string | readonly string[], variables: Variables, path: ConfigPath): Bypass {
	const isText = typeof given === 'string';
	let everyHost = false;
	const rules = (isText ? [given] : given).flatMap((entry, index) => {
		const words = expanded(entry, variables).split(SEPARATORS).filter(Boolean);
		const parse = (word: string): ReturnType<typeof parseWord> => parseWord(word, isText || word !== entry.trim());
		everyHost ||= words.includes(EVERY_HOST);
		return words
			.filter((word) => word !== EVERY_HOST)
			.flatMap((word) => parseEntryAt(isText ? ['bypass'] : ['bypass', index], word, parse, path));
	});
	const hosts = new HostRules(rules.filter((rule) => 'host' in rule));
	const ranges = new Ranges(rules.filter((rule) => 'bits' in rule));
	return ({ host, port, address }) =>
		everyHost || Boolean(hosts.match(host, port) ?? (address && ranges.match(address.ip)));
}
