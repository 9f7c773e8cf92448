import schema from '../../config-root.schema.json' with { type: 'json' };
import { isRecord } from '../values.ts';
import { oneLine, shorten } from '../text.ts';

export type ConfigPath = readonly (string | number)[];

/** A setting that cannot be understood. `path` leads to it from the root of the config file. */
export class ConfigError extends Error {
	override name = 'ConfigError';
	readonly path: ConfigPath;

	constructor(path: ConfigPath, message: string) {
		super(message);
		this.path = path;
	}
}

export const MASK = '[masked]';

/** Nothing of these settings' values is shown, whichever field a secret was put in. */
export const MAY_HOLD_SECRETS = new Set([
	'credentials',
	'proxy',
	'modelProxy',
	'models',
	'notify',
	'tls',
	'headers',
	'apiKey',
]);

const { agent, httpFetch, dataGuard, browse, rule, model, operations, job } = schema.definitions;
/** Only what stands under one of these is shown, since any other name may be somebody's word for a secret. */
const PLAIN_KEYS = new Set(
	[agent, httpFetch, dataGuard, browse, rule, model, operations, job]
		.flatMap(({ properties }) => Object.keys(properties))
		.filter((key) => !MAY_HOLD_SECRETS.has(key) && key !== 'url')
);
/** What follows a colon in a URL, an address or a time. */
const AFTER_PLAIN_COLON = /\/\/|(?:\d{1,5}(?:\.\d{1,3}){0,3}Z?|[\da-f]{0,4})(?:[:\]/,%]|$)/;
/** Where a secret may start in text: in an object that did not parse, or after a name, a scheme or a URL's path. */
const BEFORE_SECRET = new RegExp(
	String.raw`((?<!\$)\{|[=?]|["']\s*:|:(?!${AFTER_PLAIN_COLON.source})|\b(?:bearer|basic|token)\s).+`,
	'is'
);
const MAX_SHOWN = 200;
const MAX_SHOWN_DEPTH = 6;

function maskText(text: string): string {
	return text
		.replace(/^(\w+:\/\/)?.*@/s, `$1${MASK}@`)
		.slice(0, MAX_SHOWN * 10)
		.replace(BEFORE_SECRET, `$1${MASK}`);
}

/** Shows an unknown key. In YAML, `{ bearer:abc }` and `{ abc }` both make a key of what was meant as a value. */
export function showKey(key: string): string {
	const name = key.slice(0, 100).replace(/([:=\s]).+/s, `$1${MASK}`);
	return oneLine(name.replace(/[\w+/-]{16,}/g, (word) => (/\d./.test(word) ? MASK : word)));
}

function masked(value: unknown, key: string | undefined, depth: number): unknown {
	if (typeof value === 'boolean' || value === null || value === undefined) return value;
	if ((key !== undefined && !PLAIN_KEYS.has(key)) || depth > MAX_SHOWN_DEPTH) return MASK;
	if (Array.isArray(value)) return value.slice(0, MAX_SHOWN).map((item) => masked(item, undefined, depth + 1));
	if (!isRecord(value)) return typeof value === 'string' ? maskText(value) : value;
	const entries = Object.entries(value).slice(0, MAX_SHOWN);
	return Object.fromEntries(entries.map(([name, item]) => [showKey(name), masked(item, name, depth + 1)]));
}

/** Shows a setting's value in a message, without whatever may be a secret. Under an unknown `key`, that is all of it. */
export function showValue(value: unknown, key?: string): string {
	const shown = masked(value, key, 0);
	if (shown === MASK || typeof shown === 'number') return String(shown);
	try {
		return oneLine(shorten(JSON.stringify(shown) ?? typeof value, MAX_SHOWN));
	} catch {
		return 'a value that is not plain data';
	}
}
