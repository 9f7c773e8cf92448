import { isRecord } from '../../values.ts';
import { AuthError } from './headerSyntax.ts';

export interface TokenRequest {
	url: URL;
	headers: Record<string, string>;
	body: string;
}

/** Posts a request, follows no redirect, and reads the reply within limits of its own. */
export type SendTokenRequest = (request: TokenRequest) => Promise<{ status: number; text: string }>;

/** Its message holds our own words only, since a token server may echo the client's secret. */
export class TokenError extends Error {
	readonly transient: boolean;

	constructor(problem: string, transient = false) {
		super(`could not sign in, because ${problem}`);
		this.transient = transient;
	}
}

interface Token {
	header: string;
	renewAt: number;
	expiresAt: number;
}

/** RFC 6749, section 5.2, and the setting to look at. */
const ERROR_CODES = new Map<unknown, string>([
	['invalid_client', 'clientId, clientSecret and clientAuth'],
	['invalid_scope', 'scope'],
	['invalid_request', 'tokenUrl, scope and tokenParams'],
	['invalid_target', 'the resource or audience in tokenParams'],
	['access_denied', 'the audience in tokenParams'],
	['invalid_grant', 'that the client may use this grant'],
	['unauthorized_client', 'that the client may use this grant'],
	['unsupported_grant_type', 'the grant_type in tokenParams'],
]);
/** Visible ASCII. One character would be scrubbed from every page, and a run of backslashes is slow to search for. */
const USABLE_TOKEN = /^[!-[\]-~]{2,16000}$/;
const DEFAULT_LIFETIME_MS = 3_600_000;
const MAX_RENEWAL_LEAD_MS = 60_000;
/** Of tokens that got a 401 and have yet to expire. With no limit, 401s could push them out of the scrubber. */
const MAX_REJECTED_CHARS = 400_000;
const MIN_COUNTED_CHARS = 200;
/** After a second failure in a row, and doubling from there. A token server may lock out a client that keeps asking. */
const PAUSE_MS = { first: 1000, longest: 60_000 };

/** Checks an `oauth2` entry, and gives the Basic credential of RFC 6749, section 2.3.1. */
export function clientCredential(fields: Record<string, string>): Record<string, string> {
	const { type: _type, tokenUrl, clientId = '', clientSecret = '', scope = '', clientAuth: _place, ...others } = fields;
	if (Object.keys(others).length > 0) {
		throw new AuthError(
			undefined,
			'of this type takes only tokenUrl, clientId, clientSecret, scope, clientAuth and tokenParams'
		);
	}
	for (const [field, text] of Object.entries({ tokenUrl, clientId, clientSecret, scope })) {
		if (!text?.trim() && field !== 'scope') throw new AuthError(field, 'must be a string that is not empty');
		if (/[\p{Cc}\p{Cs}]/u.test(text!)) throw new AuthError(field, 'holds a control character, such as a line break');
	}
	return { type: 'basic', username: encodeURIComponent(clientId), password: encodeURIComponent(clientSecret) };
}

export function parseTokenUrl(text: string): URL {
	const url = /^\s*https?:\/\//i.test(text) ? URL.parse(text) : null;
	if (url && !url.username && !url.password && !url.hash) return url;
	throw new AuthError('tokenUrl', 'must be an https URL, without a user, a password or a fragment');
}

function fieldsOf(text: string): Record<string, unknown> {
	try {
		const value: unknown = JSON.parse(text);
		return isRecord(value) ? value : {};
	} catch {
		return {};
	}
}

function refusal(status: number, code: unknown): TokenError {
	const advice = ERROR_CODES.get(code);
	let detail = advice ? ` (${String(code)}); check ${advice}` : '';
	if (status >= 300 && status < 400) detail = ', and no redirect is followed; give the final URL as tokenUrl';
	else if (!advice && status < 300) detail = ' without an access_token in JSON';
	return new TokenError(`the token server answered ${status}${detail}`, status === 429 || status >= 500);
}

export interface TokenEndpoint {
	url: URL;
	/** The fields of the request, without the client's own. */
	params: Record<string, string>;
	secretInBody: boolean;
}

export interface OAuthClient extends TokenEndpoint {
	/** The client's own `Authorization`, as it is now. */
	authorization(): string;
	/** Told of each token before it is used. */
	onToken(token: string): void;
}

/** The access token of one `oauth2` credential. It is asked for when a request needs it, so no timer runs. */
export class TokenSource {
	readonly #client: OAuthClient;
	#token: Token | undefined;
	#pending: Promise<string> | undefined;
	#rejected: Token[] = [];
	#failure: { error: unknown; count: number; pausedUntil: number; authorization: string } | undefined;

	constructor(client: OAuthClient) {
		this.#client = client;
	}

	get url(): URL {
		return this.#client.url;
	}

	/** The value of `Authorization`. Concurrent callers share one request, which none of them can cancel. */
	async header(send: SendTokenRequest): Promise<string> {
		if (this.#token && performance.now() < this.#token.renewAt) return this.#token.header;
		return (this.#pending ??= this.#renew(send).finally(() => (this.#pending = undefined)));
	}

	/** Takes note of a 401 to a request with this header. True when another try would get a newer token. */
	reject(header: string): boolean {
		if (header !== this.#token?.header) return true;
		this.#rejected = this.#rejected.filter(({ expiresAt }) => performance.now() < expiresAt);
		const chars = this.#rejected.reduce((sum, token) => sum + Math.max(token.header.length, MIN_COUNTED_CHARS), 0);
		if (chars >= MAX_REJECTED_CHARS) return false;
		this.#rejected.push(this.#token);
		this.#token = undefined;
		return true;
	}

	async #renew(send: SendTokenRequest): Promise<string> {
		try {
			this.#token = await this.#requestUnlessPaused(send);
		} catch (error) {
			// A token that was only due for renewal still serves.
			if (!this.#token || performance.now() >= this.#token.expiresAt) throw error;
		}
		return this.#token.header;
	}

	/** In a pause, the last failure stands. A new secret ends it. */
	async #requestUnlessPaused(send: SendTokenRequest): Promise<Token> {
		const authorization = this.#client.authorization();
		const earlier = this.#failure?.authorization === authorization ? this.#failure : undefined;
		if (earlier && performance.now() < earlier.pausedUntil) throw earlier.error;
		this.#failure = undefined;
		return this.#request(send, authorization).catch((error: unknown) => {
			const pauseMs = earlier ? Math.min(PAUSE_MS.first * 2 ** (earlier.count - 1), PAUSE_MS.longest) : 0;
			this.#failure = {
				error,
				count: (earlier?.count ?? 0) + 1,
				pausedUntil: performance.now() + pauseMs,
				authorization,
			};
			throw error;
		});
	}

	/** RFC 6749, sections 4.4 and 5.1. */
	async #request(send: SendTokenRequest, authorization: string): Promise<Token> {
		const { url, params, secretInBody } = this.#client;
		const askedAt = performance.now();
		const form = String(new URLSearchParams({ grant_type: 'client_credentials', ...params }));
		// Both are percent-encoded in the header already.
		const [id, secret] = atob(authorization.slice('Basic '.length)).split(':');
		const { status, text } = await send({
			url,
			headers: {
				...(!secretInBody && { authorization }),
				accept: 'application/json',
				'content-type': 'application/x-www-form-urlencoded',
			},
			body: secretInBody ? `${form}&client_id=${id}&client_secret=${secret}` : form,
		});
		const { access_token: token, token_type: type, expires_in: seconds, error } = fieldsOf(text);
		if (status >= 300 || typeof token !== 'string') throw refusal(status, error);
		if (!USABLE_TOKEN.test(token)) throw new TokenError('the token server gave a token that cannot go in a header');
		if (typeof type === 'string' && !/^bearer/i.test(type)) throw new TokenError('the token is not a bearer token');
		this.#client.onToken(token);

		const stated = typeof seconds === 'number' || typeof seconds === 'string' ? Number(seconds) * 1000 : NaN;
		const lifetime = stated >= 0 && stated < Infinity ? stated : DEFAULT_LIFETIME_MS;
		const expiresAt = askedAt + lifetime;
		return { header: `Bearer ${token}`, expiresAt, renewAt: expiresAt - Math.min(MAX_RENEWAL_LEAD_MS, lifetime / 4) };
	}
}
