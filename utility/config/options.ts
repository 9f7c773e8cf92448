export const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'] as const;

/** One of the tool's methods, written in any case. */
export function methodNamed(name: unknown): string | undefined {
	return typeof name === 'string' ? METHODS.find((method) => method === name.toUpperCase()) : undefined;
}

export function isSafeMethod(method: string): boolean {
	return method === 'GET' || method === 'HEAD';
}

export type HttpFetchAuth =
	| { type: 'bearer'; token: string }
	| { type: 'basic'; username: string; password: string }
	| { type: 'header'; name: string; value: string };

type AuthFromFile =
	| { type: 'bearer'; tokenFile: string }
	| { type: 'basic'; username: string; passwordFile: string }
	| { type: 'header'; name: string; valueFile: string };

/** Signs in by the client credentials grant, unless `tokenParams` names another. */
type OAuth2Client = {
	type: 'oauth2';
	tokenUrl: string;
	clientId: string;
	scope?: string;
	/** Where the client's id and secret go. By default, in a Basic header. */
	clientAuth?: 'basic' | 'body';
	/** Further fields of the token request, such as `audience`, `resource` or another `grant_type`. */
	tokenParams?: Record<string, string>;
} & ({ clientSecret: string } | { clientSecretFile: string });

/** Its values may hold `${VARIABLE}`. */
export type HttpFetchCredential = (HttpFetchAuth | AuthFromFile | OAuth2Client) & {
	host: string;
	insecureHttp?: boolean;
};

export interface DataGuardOptions {
	/** What becomes of a request that may carry something confidential. By default it waits for an operator. */
	action?: 'approve' | 'refuse';
	/** Hosts that may receive anything. */
	sendTo?: readonly string[];
	/** Hosts whose content is confidential, though their address is public. */
	confidential?: readonly string[];
	/** Hosts whose content is harmless, though their address is not public or they are in `sendTo`. */
	public?: readonly string[];
	/** Each `database.table` whose rows anyone may see. */
	publicTables?: readonly string[];
	/** Anyone may see the results of `describe_*`. */
	publicSchema?: boolean;
	/** Each `database.table.attribute` whose URLs may be fetched as they stand. */
	storedUrls?: readonly string[];
	/** How many stored URLs are free in one conversation. */
	maxStoredUrls?: number;
}

export interface BrowseOptions {
	/** URLs in one call. */
	maxUrls?: number;
	/** Requests in one side conversation. */
	maxCalls?: number;
}

/** `run.failed` and `job.failed` choose those notices of an end that tell of a failure. */
export type NotifyEvent = 'approval.waiting' | 'approval.resolved' | `${'run' | 'job'}.${'ended' | 'failed'}`;
export type NotifyFormat = 'standard' | 'teams' | 'discord';

export interface NotifyOptions {
	/** A secret too. It may be `${VARIABLE}`. */
	url: string;
	secret?: string;
	consoleUrl?: string;
	events?: readonly NotifyEvent[];
	format?: NotifyFormat;
	proxy?: ProxyOptions;
}

export interface RuleOptions {
	host: string;
	/** `*` is within a segment, and `**` is any depth. By default, every path. */
	paths?: readonly string[];
	/** By default, every method. */
	methods?: readonly string[];
	/** A match waits for an operator. */
	approve?: boolean;
}

export interface ProxyOptions {
	/** http or https. It may hold a user and password, and may be `${VARIABLE}`. */
	url: string;
	/** Who looks names up. With `local`, the default, the tunnel leads to an address that was checked here. */
	resolve?: 'local' | 'proxy';
	/** Hosts, `.domains` and address ranges that go direct: a list, or text as in `NO_PROXY`. It may be `${VARIABLE}`. */
	bypass?: string | readonly string[];
}

/** Paths of PEM files, which hold for this host alone. */
export interface TlsOptions {
	host: string;
	certificateAuthority?: string;
	certificate?: string;
	privateKey?: string;
}

/** The keys of `agent.httpFetch`. An object must have `allow`, or `publicOnly`. */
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
	/** Holds back requests that were written after something confidential had been read. */
	dataGuard?: boolean | DataGuardOptions;
	/** Offers the agent's `browse` tool, which reads each URL in a side conversation. */
	browse?: boolean | BrowseOptions;
	/** How often a model's GET or HEAD is sent again after a 429 or 503 with `Retry-After`. */
	retries?: number;
	/** A host that has rules admits only requests that match one. */
	rules?: readonly RuleOptions[];
	/** Calls in one conversation. */
	maxSessionCalls?: number;
	/** Requests to one host in any minute, redirects included. */
	maxHostCallsPerMinute?: number;
	/** What `allow`, `rules` and `dataGuard` would refuse is sent, and recorded as such. */
	reportOnly?: boolean;
	proxy?: ProxyOptions;
	tls?: readonly TlsOptions[];
}

export type HttpFetchConfig = boolean | HttpFetchOptions;
