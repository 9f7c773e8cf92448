export type HttpFetchErrorCode =
	| 'validation_error'
	| 'url_forbidden'
	| 'url_unresolvable'
	| 'fetch_timeout'
	| 'fetch_failed'
	| 'too_many_redirects'
	| 'unsupported_content_type';

export interface HttpFetchErrorDetails {
	retryable?: boolean;
	host?: string;
	reason?: string;
	field?: string;
	status?: number;
	contentType?: string | null;
	cause?: unknown;
}

/** Every failure of a fetch. Its message holds no credential, no query string and no resolved address. */
export class HttpFetchError extends Error {
	override name = 'HttpFetchError';
	readonly code: HttpFetchErrorCode;
	/** Never true for a refusal other than `host_budget`, or for a request other than GET or HEAD that may have been sent. */
	readonly retryable: boolean = false;
	declare readonly host?: string;
	/** For a refusal, the check that refused. For a `validation_error`, what is wrong with `field`. */
	declare readonly reason?: string;
	declare readonly field?: string;
	/** With `contentType`, the response that an `unsupported_content_type` left unread. With reason `proxy`, the proxy's. */
	declare readonly status?: number;
	declare readonly contentType?: string | null;

	constructor(code: HttpFetchErrorCode, message: string, { cause, ...details }: HttpFetchErrorDetails = {}) {
		super(message, cause === undefined ? undefined : { cause });
		this.code = code;
		Object.assign(this, details);
	}
}

export function invalid(field: string, reason: string, message = `${field} ${reason}`): HttpFetchError {
	return new HttpFetchError('validation_error', message, { field, reason });
}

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
