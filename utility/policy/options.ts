export const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'] as const;

export type HttpFetchAuth =
	| { type: 'bearer'; token: string }
	| { type: 'basic'; username: string; password: string }
	| { type: 'header'; name: string; value: string };

/** Its values may hold `${VARIABLE}`. */
export type HttpFetchCredential = HttpFetchAuth & { host: string; insecureHttp?: boolean };

/** The keys of `agent.httpFetch`. An object states its reach: it has `allow`, or `publicOnly`. */
export interface HttpFetchOptions {
	/** Only these: `host`, `host:port` or `*.domain`. An empty list admits nothing. */
	allow?: readonly string[];
	/** Never these hosts, or address ranges such as `10.0.0.0/8`. */
	deny?: readonly string[];
	/** Every address must be public. */
	publicOnly?: boolean;
	/** Exceptions to `publicOnly`: exact names or addresses, with an optional port. */
	allowPrivate?: readonly string[];
	/** Only these methods. */
	methods?: readonly string[];
	/** Methods that wait for an operator, and are refused where there is none. */
	approve?: readonly string[];
	/** Attached to each request to a matching host. */
	credentials?: readonly HttpFetchCredential[];
	maxRedirects?: number;
	/** Only GET follows a redirect, and none of the caller's headers crosses origins. */
	strictRedirects?: boolean;
	/** The most decoded bytes that a call may ask for. */
	maxBytes?: number;
	/** The longest deadline that a call may ask for. */
	timeoutMs?: number;
}

export type HttpFetchConfig = boolean | HttpFetchOptions;
