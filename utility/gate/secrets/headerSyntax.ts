import { isRecord } from '../../values.ts';
import type { HttpFetchAuth } from '../../config/options.ts';

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const VALUE = /^[\x20-\x7e\xa0-\xff]*$/;

/** A caller's `host` would change SNI and the certificate checked. The rest frame the message or the connection. */
const RESERVED = new Set([
	'host',
	'connection',
	'content-length',
	'expect',
	'http2-settings',
	'keep-alive',
	'proxy-authenticate',
	'proxy-connection',
	'te',
	'trailer',
	'transfer-encoding',
	'upgrade',
]);

/** Why a header, named in lower case, cannot be sent. The answer never holds the value. */
export function headerFault(name: string, value: string): string | undefined {
	if (!TOKEN.test(name) || name === '__proto__') return 'is not a valid header name';
	if (RESERVED.has(name)) return 'is set by the connection and cannot be given';
	if (!VALUE.test(value)) return 'holds a control character or a character outside Latin-1';
	return undefined;
}

const AUTH_FIELDS = new Map<unknown, string[]>([
	['bearer', ['token']],
	['basic', ['username', 'password']],
	['header', ['name', 'value']],
]);

/** Thrown with the field at fault, if there is one, and the rest of a sentence about it. */
export class AuthError extends Error {
	readonly field: string | undefined;

	constructor(field: string | undefined, message: string) {
		super(message);
		this.field = field;
	}
}

function assertAuth(auth: unknown): asserts auth is HttpFetchAuth {
	if (!isRecord(auth)) throw new AuthError(undefined, 'must be an object with a type');
	const fields = AUTH_FIELDS.get(auth.type);
	if (!fields) throw new AuthError('type', 'must be bearer, basic or header');
	for (const field of fields) {
		const value = auth[field];
		// Some APIs take their key as the user name, with no password.
		if (typeof value !== 'string' || (value.trim() === '' && field !== 'password')) {
			throw new AuthError(field, 'must be a string that is not empty');
		}
		if (/\p{Cc}/u.test(value)) throw new AuthError(field, 'holds a control character, such as a line break');
	}
	if (Object.keys(auth).some((key) => key !== 'type' && !fields.includes(key) && auth[key] !== null)) {
		throw new AuthError(undefined, `of this type takes only ${fields.join(' and ')}`);
	}
}

/** Checks a bearer, basic or named-header credential, and gives the header that carries it. */
export function authHeader(auth: unknown): [name: string, value: string] {
	assertAuth(auth);
	if (auth.type === 'basic') {
		if (auth.username.includes(':')) throw new AuthError('username', 'cannot hold a colon');
		return ['authorization', `Basic ${Buffer.from(`${auth.username}:${auth.password}`).toString('base64')}`];
	}
	const [name, value, field] =
		auth.type === 'bearer'
			? ['authorization', `Bearer ${auth.token}`, 'token']
			: [auth.name.toLowerCase(), auth.value, 'value'];
	const nameFault = headerFault(name, '');
	const fault = nameFault ?? headerFault(name, value);
	if (fault) throw new AuthError(nameFault ? 'name' : field, fault);
	return [name, value];
}
