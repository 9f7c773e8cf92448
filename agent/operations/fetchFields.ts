import { METHODS } from '../../utility/config/options.ts';
import { EntryError, parseHostRule, type HostRule } from '../../utility/gate/policy/hostRules.ts';
import { BASES } from '../../utility/gate/policy/verdict.ts';
import { RECORD_ID } from './fetchLog.ts';
import { BOOLEAN, choice, CURSOR, field, fields, LIMIT, optional, TEXT, TIME } from './fields.ts';

function oneHost(text: string): HostRule | undefined {
	try {
		const rule = parseHostRule(text);
		return rule.wildcard ? undefined : rule;
	} catch (error) {
		if (error instanceof EntryError) return undefined;
		throw error;
	}
}

const ID = { type: 'string', pattern: RECORD_ID.source };

const FILTERS = {
	id: optional(field<string>("a record's id", ID)),
	session_id: optional(TEXT),
	host: optional(field('one host or host:port', TEXT.schema, oneHost)),
	user: optional(TEXT),
	decision: optional(choice(['allowed', 'refused'])),
	reason: optional(TEXT),
	basis: optional(choice(BASES)),
	method: optional(choice(METHODS)),
	sent: optional(BOOLEAN),
	approved: optional(BOOLEAN),
	approver: optional(TEXT),
	approval_id: optional(TEXT),
	since: optional(TIME),
	until: optional(TIME),
	limit: optional(LIMIT),
};

export const summaryFields = fields(FILTERS);
export const listFields = fields({
	...FILTERS,
	cursor: optional(field<string>(CURSOR.expected, ID)),
	format: optional(choice(['json', 'csv'])),
});
