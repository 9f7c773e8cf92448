import { messageOf, valueAt } from '../../../utility/values.ts';

/** The operations API is at the root, and the console one folder below it. */
const API = new URL('..', location.href);
/** A connection that has gone silent must not pass for a list that has not changed. It outlasts a long poll. */
const TIMEOUT_MS = 45_000;

export class ApiError extends Error {
	/** 0 when no answer came from Harper, so that it may or may not have done what was asked. */
	readonly status: number;
	readonly reply: unknown;

	constructor(status: number, message: string, reply?: unknown) {
		super(message);
		this.status = status;
		this.reply = reply;
	}
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
	return error instanceof ApiError && statuses.includes(error.status);
}

async function post(body: object, token?: string, signal?: AbortSignal): Promise<unknown> {
	const response = await fetch(API, {
		method: 'POST',
		headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
		body: JSON.stringify(body),
		// No cookie goes out or is kept, and a 401 does not bring up the browser's own password prompt.
		credentials: 'omit',
		redirect: 'error',
		signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
	}).catch(() => undefined);
	const reply: unknown = await response?.json().catch(() => undefined);
	signal?.throwIfAborted();
	if (response?.ok && reply !== undefined) return reply;
	if (!response || response.ok) throw new ApiError(0, 'No answer came from Harper.');
	const error = valueAt(reply, ['error']);
	if (error === undefined) throw new ApiError(0, `No answer came from Harper, only status ${response.status}.`);
	throw new ApiError(response.status, messageOf(error), reply);
}

/** The refresh token that comes with it is dropped. */
export async function createToken(username: string, password: string): Promise<string> {
	const tokens = await post({ operation: 'create_authentication_tokens', username, password }).catch((error) => {
		throw hasStatus(error, 401) ? new Error('The username or password is wrong, or the user is not active.') : error;
	});
	return String(valueAt(tokens, ['operation_token']));
}

export type Api = <Reply>(operation: string, fields?: object, signal?: AbortSignal) => Promise<Reply>;

/**
 * Gives a client of the operations. Its token lives in this closure alone.
 * @param renew Asked for another token when Harper no longer takes this one. Calls wait for it, and then go on.
 */
export function connect(firstToken: string, renew: () => Promise<string>): Api {
	let token = Promise.resolve(firstToken);
	return async <Reply>(operation: string, fields?: object, signal?: AbortSignal) => {
		for (;;) {
			const used = token;
			try {
				return (await post({ ...fields, operation }, await used, signal)) as Reply;
			} catch (error) {
				if (!hasStatus(error, 401)) throw error;
				if (token === used) token = renew();
			}
		}
	};
}
