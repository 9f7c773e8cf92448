import type { HttpFetchError, HttpFetchErrorCode } from '../../utility/httpFetchError.ts';
import type { Policy } from '../../utility/gate/policy/policy.ts';
import { FETCH_STATUS } from '../../utility/httpFetchError.ts';

type Fields = (error: HttpFetchError, policy: Policy) => Record<string, unknown>;

const FIELDS: Record<HttpFetchErrorCode, Fields> = {
	validation_error: ({ field, reason }) => ({ field, reason }),
	url_unresolvable: ({ host }) => ({ host }),
	url_forbidden: ({ host }) => ({ host }),
	unsupported_content_type: ({ contentType = null }) => ({ contentType }),
	fetch_failed: () => ({}),
	too_many_redirects: (_, { maxRedirects }) => ({ maxRedirects }),
	fetch_timeout: (_, { timeoutMs }) => ({ timeoutSeconds: timeoutMs / 1000 }),
};

export interface FailureReply {
	status: (typeof FETCH_STATUS)[HttpFetchErrorCode];
	body: Record<string, unknown>;
}

export function failureReply(error: HttpFetchError, policy: Policy): FailureReply {
	const { code, message } = error;
	return { status: FETCH_STATUS[code], body: { error: code, message, ...FIELDS[code](error, policy) } };
}
