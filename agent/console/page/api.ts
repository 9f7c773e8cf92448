import { messageOf, valueAt } from '../../../utility/values.ts';

/** The operations API is at the root, and the console one folder below it. */
const API = new URL('..', location.href);
/** A connection that has gone silent must not pass for a list that has not changed. */
const TIMEOUT_MS = 60_000;

export class ApiError extends Error {
	/** 0 when no answer came. */
	readonly status: number;

	constructor(status: number, message: string) {
		super(message);
		this.status = status;
	}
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
	if (!response) throw new ApiError(0, 'Harper cannot be reached');
	if (response.ok && reply !== undefined) return reply;
	const { status } = response;
	throw new ApiError(
		status,
		messageOf(valueAt(reply, ['error']) ?? `the answer, of status ${status}, is not Harper's`)
	);
}

export type Api = <Reply>(operation: string, fields?: object, signal?: AbortSignal) => Promise<Reply>;

/**
 * Gives a client of the operations. Its token lives in this closure alone, and the refresh token is dropped.
 * @param onExpired Called when Harper no longer takes the token.
 */
export async function signIn(username: string, password: string, onExpired: () => void): Promise<Api> {
	const tokens = await post({ operation: 'create_authentication_tokens', username, password });
	const token = String(valueAt(tokens, ['operation_token']));
	return async <Reply>(operation: string, fields?: object, signal?: AbortSignal) => {
		try {
			return (await post({ operation, ...fields }, token, signal)) as Reply;
		} catch (error) {
			if (error instanceof ApiError && error.status === 401) onExpired();
			throw error;
		}
	};
}
