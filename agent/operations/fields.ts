import { showValue } from '../../utility/config/configError.ts';
import { EntryError, parseHostRule } from '../../utility/gate/policy/hostRules.ts';
import { BASES } from '../../utility/gate/policy/verdict.ts';
import { spellingAdvice } from '../../utility/config/spelling.ts';
import { parseTime, TIME_FORMS } from '../../utility/config/time.ts';
import { valueAt } from '../../utility/values.ts';
import type { Answer } from '../conversation/runs.ts';
import { OperationError, type OperationBody } from '../host.ts';
import type { SessionStatus } from '../types.ts';
import { RECORD_ID, type FetchLogQuery } from './fetchLog.ts';
import type { Poll } from './longPolls.ts';
import type { SessionQuery } from './sessionReader.ts';

const DEFAULT_LIMIT = 100;
const MAX_LIMIT = 1000;
export const MAX_TEXT_LENGTH = 1_000_000;
/** For a name that is looked up in an index, whose keys have a limited length. */
const MAX_NAME_LENGTH = 400;
const MAX_NOTE_LENGTH = 2000;
const MAX_WAIT_MS = 30_000;
const STATUSES: SessionStatus[] = ['idle', 'running', 'awaiting_approval', 'completed', 'aborted', 'error'];

export const FETCH_FILTERS = ['session_id', 'host', 'user', 'decision', 'reason', 'basis', 'since', 'until', 'limit'];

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

export function requiredText(fields: OperationBody, name: string, maxLength = MAX_TEXT_LENGTH): string {
	const value = fields[name];
	if (typeof value === 'string' && value.trim() !== '' && value.length <= maxLength) return value;
	throw badField(name, `text of 1 to ${maxLength} characters`, value);
}

export function optionalText(fields: OperationBody, name: string, maxLength?: number): string | undefined {
	return fields[name] === undefined || fields[name] === null ? undefined : requiredText(fields, name, maxLength);
}

/** Only a boolean will do: `"false"` and `null` must not approve. */
export function optionalBoolean(fields: OperationBody, name: string): boolean | undefined {
	const value = fields[name];
	if (value === undefined || typeof value === 'boolean') return value;
	throw badField(name, 'true or false', value);
}

function optionalChoice<Choice>(fields: OperationBody, name: string, choices: readonly Choice[]): Choice | undefined {
	const choice = choices.find((known) => known === fields[name]);
	if (choice === fields[name]) return choice;
	throw badField(name, `${choices.slice(0, -1).join(', ')} or ${String(choices.at(-1))}`, fields[name]);
}

function afterOf({ after = 0 }: OperationBody): number {
	if (typeof after === 'number' && Number.isSafeInteger(after) && after >= 0) return after;
	throw badField('after', 'the number of messages that you have already', after);
}

function waitOf({ waitMs = 0 }: OperationBody): number {
	if (typeof waitMs === 'number' && waitMs >= 0 && waitMs <= MAX_WAIT_MS) return waitMs;
	throw badField('waitMs', `a number of milliseconds from 0 to ${MAX_WAIT_MS}`, waitMs);
}

export function limitOf({ limit = DEFAULT_LIMIT }: OperationBody): number {
	if (typeof limit === 'number' && Number.isInteger(limit) && limit >= 1 && limit <= MAX_LIMIT) return limit;
	throw badField('limit', `a whole number from 1 to ${MAX_LIMIT}`, limit);
}

function optionalTime(fields: OperationBody, name: string): number | undefined {
	const time = parseTime(fields[name]);
	if (time !== undefined || fields[name] === undefined) return time;
	throw badField(name, `epoch milliseconds, ${TIME_FORMS}`, fields[name]);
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

export function fetchLogQueryOf(fields: OperationBody): FetchLogQuery {
	const cursor = optionalText(fields, 'cursor');
	if (cursor !== undefined && !RECORD_ID.test(cursor)) throw badField('cursor', 'the next of an earlier reply', cursor);
	return {
		session_id: optionalText(fields, 'session_id'),
		host: hostOf(fields),
		decision: optionalChoice(fields, 'decision', ['allowed', 'refused'] as const),
		user: optionalText(fields, 'user'),
		reason: optionalText(fields, 'reason'),
		basis: optionalChoice(fields, 'basis', BASES),
		since: optionalTime(fields, 'since'),
		until: optionalTime(fields, 'until'),
		cursor,
	};
}

export function sessionQueryOf(body: OperationBody): SessionQuery {
	const fields = fieldsOf(body, ['limit', 'status', 'summary', 'titles', 'user', 'prefix', 'parent', 'side']);
	return {
		status: optionalChoice(fields, 'status', STATUSES),
		user: optionalText(fields, 'user', MAX_NAME_LENGTH),
		parent: optionalText(fields, 'parent', MAX_NAME_LENGTH),
		prefix: optionalText(fields, 'prefix', MAX_NAME_LENGTH),
		side: optionalBoolean(fields, 'side'),
		summary: optionalBoolean(fields, 'summary') ?? false,
		titles: optionalBoolean(fields, 'titles'),
		limit: limitOf(fields),
	};
}

export function pollOf(body: OperationBody): Poll {
	const [id, after, waitMs] = [requiredText(body, 'session_id'), afterOf(body), waitOf(body)];
	return {
		id,
		user: callerOf(body),
		after,
		waitMs,
		status: waitMs ? optionalChoice(body, 'status', STATUSES) : undefined,
	};
}

export function answerOf(fields: OperationBody): Omit<Answer, 'user'> {
	const id = requiredText(fields, 'approval_id');
	const approved = optionalBoolean(fields, 'approved') ?? true;
	const [trustHost, all] = [optionalBoolean(fields, 'trust_host'), optionalBoolean(fields, 'all')];
	if (trustHost && !approved) throw new OperationError(400, 'trust_host cannot go with approved: false');
	// A form sends the field that was left empty.
	const blank = typeof fields.note === 'string' && fields.note.trim() === '';
	return { id, approved, trustHost, all, note: blank ? undefined : optionalText(fields, 'note', MAX_NOTE_LENGTH) };
}
