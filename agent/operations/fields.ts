import { showValue } from '../../utility/config/configError.ts';
import { EntryError, parseHostRule } from '../../utility/policy/hostRules.ts';
import { spellingAdvice } from '../../utility/config/spelling.ts';
import { valueAt } from '../../utility/values.ts';
import type { FetchLogQuery } from './fetchLog.ts';
import type { OperationBody } from '../host.ts';
import { OperationError } from '../host.ts';

const DEFAULT_LIMIT = 100;
const MAX_LIMIT = 1000;
const MAX_TEXT_LENGTH = 1_000_000;
/** A day, or a time with its offset. Without one, the server's time zone would decide. */
const ISO_TIME = /^\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d))?$/;

function badField(name: string, expected: string, value: unknown): OperationError {
	return new OperationError(400, `${name} must be ${expected}; got ${showValue(value)}`);
}

export function callerOf(body: OperationBody): string {
	return String(valueAt(body, ['hdb_user', 'username']));
}

/** What the caller sent, without what Harper adds. With `known`, a mistyped field is refused rather than passed over. */
export function fieldsOf(body: OperationBody, known?: readonly string[]): OperationBody {
	const fields = Object.entries(body).filter(([name]) => name !== 'operation' && !name.startsWith('hdb_'));
	const unknown = known && fields.find(([name]) => !known.includes(name))?.[0];
	if (known && unknown !== undefined) {
		throw new OperationError(400, `${showValue(unknown)} is not a field here; ${spellingAdvice(unknown, known)}`);
	}
	return Object.fromEntries(fields);
}

export function requiredText(fields: OperationBody, name: string): string {
	const value = fields[name];
	if (typeof value === 'string' && value.trim() !== '' && value.length <= MAX_TEXT_LENGTH) return value;
	throw badField(name, `text of 1 to ${MAX_TEXT_LENGTH} characters`, value);
}

export function optionalText(fields: OperationBody, name: string): string | undefined {
	return fields[name] === undefined || fields[name] === null ? undefined : requiredText(fields, name);
}

/** Only a boolean will do: `"false"` and `null` must not approve. */
export function verdictOf({ approved = true }: OperationBody): boolean {
	if (typeof approved !== 'boolean') throw badField('approved', 'true or false', approved);
	return approved;
}

export function limitOf({ limit = DEFAULT_LIMIT }: OperationBody): number {
	if (typeof limit === 'number' && Number.isInteger(limit) && limit >= 1 && limit <= MAX_LIMIT) return limit;
	throw badField('limit', `a whole number from 1 to ${MAX_LIMIT}`, limit);
}

function sinceOf({ since = 0 }: OperationBody): number {
	const time = typeof since === 'string' && ISO_TIME.test(since) ? Date.parse(since) : since;
	if (typeof time === 'number' && new Date(time).getTime() >= 0 && time < 1e15) return time;
	throw badField('since', 'epoch milliseconds, or an ISO time such as 2026-01-31T09:00:00Z', since);
}

function hostOf(fields: OperationBody): FetchLogQuery['host'] {
	const text = optionalText(fields, 'host');
	try {
		const rule = text === undefined ? undefined : parseHostRule(text);
		if (!rule?.wildcard) return rule;
	} catch (error) {
		if (!(error instanceof EntryError)) throw error;
	}
	throw badField('host', 'one host or host:port', text);
}

export function fetchLogQueryOf(body: OperationBody): FetchLogQuery {
	const fields = fieldsOf(body, ['session_id', 'host', 'decision', 'since', 'limit']);
	const { decision } = fields;
	if (decision !== undefined && decision !== 'allowed' && decision !== 'refused') {
		throw badField('decision', 'allowed or refused', decision);
	}
	const session_id = optionalText(fields, 'session_id');
	return { session_id, host: hostOf(fields), decision, since: sinceOf(fields), limit: limitOf(fields) };
}
