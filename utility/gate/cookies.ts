import type { CookieJar } from 'tough-cookie';
import type { Exchange } from './net/exchange.ts';
import type { Allow } from './policy/verdict.ts';
import type { Redactor } from './redactor.ts';
import { headerFault } from './secrets/headerSyntax.ts';

/** What RFC 6265, section 6.1, asks a client to keep for one host. */
const MAX_COOKIES = 50;
const MAX_COOKIE_LENGTH = 4096;

/** A cookie that a credential earned is as good as one, so it stays behind when `reportOnly` withholds that. */
function jarName({ request: { url }, credentials, tls }: Allow): string {
	return credentials.length > 0 || tls?.presentsCertificate ? `${url.origin} signed in` : url.origin;
}

const pairOf = (cookie: string): string => cookie.split(';', 1)[0]!;

/** The cookies that one call's redirects set. Each origin has a jar of its own, so none goes to another. */
export class Cookies {
	readonly #jars = new Map<string, CookieJar>();
	readonly #redactor: Redactor;

	constructor(redactor: Redactor) {
		this.#redactor = redactor;
	}

	async take({ headers, permit }: Exchange): Promise<void> {
		if (!headers['set-cookie']) return;
		const { CookieJar } = await import('tough-cookie');
		const name = jarName(permit);
		const jar = this.#jars.get(name) ?? new CookieJar(undefined, { looseMode: true });
		this.#jars.set(name, jar);
		for (const cookie of [headers['set-cookie']].flat().slice(0, MAX_COOKIES)) {
			if (cookie.length > MAX_COOKIE_LENGTH || headerFault('cookie', cookie)) continue;
			// A part of a secret would not be recognised, should the server repeat it.
			const cutsSecret = this.#redactor.text(pairOf(cookie)) !== pairOf(this.#redactor.text(cookie));
			if (!cutsSecret) jar.setCookieSync(cookie, permit.request.url.href, { ignoreError: true });
		}
	}

	/** The value of the `Cookie` header for a request, which may be empty. */
	headerFor(permit: Allow): string {
		return this.#jars.get(jarName(permit))?.getCookieStringSync(permit.request.url.href) ?? '';
	}
}
