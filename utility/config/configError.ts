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

const SECRET_KEY = /cred|token(?!s)|pass|secret|key|value|auth(?!or)|authoriz|username/i;
/** Text that was meant as an object and did not parse, such as JSON with a brace missing. */
const SECRET_IN_TEXT = /(?:credentials?|token|password|secret|key|value|username)\\?["']?\s*[:=].*/is;
const MAX_SHOWN = 200;

function maskText(text: string): string {
	return text
		.slice(0, MAX_SHOWN * 10)
		.replace(SECRET_IN_TEXT, MASK)
		.replace(/(^|\/\/).*@/s, `$1${MASK}@`)
		.replace(/\?.+/s, `?${MASK}`);
}

/** Shows a setting's value in a message, without whatever looks like a secret. */
export function showValue(value: unknown, key = ''): string {
	if (SECRET_KEY.test(key)) return MASK;
	if (typeof value === 'number') return String(value);
	try {
		const json: string | undefined = JSON.stringify(value, (name, item: unknown) => {
			if (SECRET_KEY.test(name)) return MASK;
			return typeof item === 'string' ? maskText(item) : item;
		});
		return oneLine(shorten(json ?? typeof value, MAX_SHOWN));
	} catch {
		return 'a value that is not plain data';
	}
}
