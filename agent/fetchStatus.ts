import type { HttpFetchErrorCode } from '../utility/fetch/errors.ts';

/** The HTTP status with which a front end reports a fetch that failed. */
export const FETCH_STATUS = {
	validation_error: 400,
	url_unresolvable: 400,
	url_forbidden: 403,
	unsupported_content_type: 415,
	fetch_failed: 502,
	too_many_redirects: 502,
	fetch_timeout: 504,
} as const satisfies Record<HttpFetchErrorCode, number>;
