import type { HttpFetchError, HttpFetchErrorCode } from '../../utility/fetch/errors.ts';
import type { Policy } from '../../utility/policy/policy.ts';

type Status = 400 | 403 | 415 | 502 | 504;
type Fields = (error: HttpFetchError, policy: Policy) => Record<string, unknown>;

const REPLIES: Record<HttpFetchErrorCode, [Status, Fields]> = {
	validation_error: [400, ({ field, reason }) => ({ field, reason })],
	url_unresolvable: [400, ({ host }) => ({ host })],
	url_forbidden: [403, ({ host }) => ({ host })],
	unsupported_content_type: [415, ({ contentType = null }) => ({ contentType })],
	fetch_failed: [502, () => ({})],
	too_many_redirects: [502, (_, { maxRedirects }) => ({ maxRedirects })],
	fetch_timeout: [504, (_, { timeoutMs }) => ({ timeoutSeconds: timeoutMs / 1000 })],
};

export function failureReply(error: HttpFetchError, policy: Policy): { status: Status; body: Record<string, unknown> } {
	const [status, fields] = REPLIES[error.code];
	return { status, body: { error: error.code, message: error.message, ...fields(error, policy) } };
}
