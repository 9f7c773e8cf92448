import { ConfigError, showValue } from '../../config/configError.ts';
import type { DataGuardOptions } from '../../config/options.ts';
import { DEFINITIONS } from '../../config/schema.ts';

/** What the data guard is told about Harper's tables. Each entry is as it was written, its names joined by dots. */
export interface GuardTables {
	publicTables: readonly string[];
	publicSchema: boolean;
	storedUrls: readonly string[];
	maxStoredUrls: number;
}

const FORMS = { publicTables: 'database.table', storedUrls: 'database.table.attribute' };
/** Harper's names hold neither a slash nor a backtick. A star or a comma is a slip: there are no wildcards or lists. */
const NAME = /^(?!\s)[^*,/`\p{C}]+(?<!\s)$/u;

function entriesOf(options: DataGuardOptions, key: keyof typeof FORMS): readonly string[] {
	const entries = options[key] ?? [];
	for (const [index, entry] of entries.entries()) {
		const names = entry.split('.');
		if (names.length === FORMS[key].split('.').length && names.every((name) => NAME.test(name))) continue;
		const path = ['agent', 'httpFetch', 'dataGuard', key];
		const message = `${path.join('.')}: ${showValue(entry)} is not ${FORMS[key]}, with each name in full and no wildcard`;
		throw new ConfigError([...path, index], message);
	}
	return entries;
}

export function compileTables(options: DataGuardOptions): GuardTables {
	const defaults = DEFINITIONS.dataGuard.properties;
	return {
		publicTables: entriesOf(options, 'publicTables'),
		publicSchema: options.publicSchema ?? defaults.publicSchema.default,
		storedUrls: entriesOf(options, 'storedUrls'),
		maxStoredUrls: options.maxStoredUrls ?? defaults.maxStoredUrls.default,
	};
}
