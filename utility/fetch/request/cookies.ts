import type { CookieJar } from 'tough-cookie';
import type { Exchange } from '../../gate/net/exchange.ts';
import type { Allow } from '../../gate/policy/verdict.ts';
import { headerFault } from '../../gate/secrets/headerSyntax.ts';

/** What RFC 6265, section 6.1, asks a client to keep for one host. */
const MAX_COOKIES = 50;
const MAX_COOKIE_LENGTH = 4096;

/** A cookie that a credential earned is as good as one, so it stays behind when `reportOnly` withholds that. */
function jarName({ origin }: URL, { credentials, tls }: Allow): string {
	return credentials.length > 0 || tls?.presentsCertificate ? `${origin} signed in` : origin;
}

/** The cookies that one call's redirects set. Each origin has a jar of its own, so none goes to another. */
export class Cookies {
	readonly #jars = new Map<string, CookieJar>();

	async take({ headers, hop }: Exchange, permit: Allow): Promise<void> {
		const { CookieJar } = await import('tough-cookie');
		const name = jarName(hop.url, permit);
		const jar = this.#jars.get(name) ?? new CookieJar(undefined, { looseMode: true });
		this.#jars.set(name, jar);
		for (const cookie of [headers['set-cookie'] ?? []].flat().slice(0, MAX_COOKIES)) {
			const usable = cookie.length <= MAX_COOKIE_LENGTH && !headerFault('cookie', cookie);
			if (usable) jar.setCookieSync(cookie, hop.url.href, { ignoreError: true });
		}
	}

	/** The value of the `Cookie` header for a request, which may be empty. */
	headerFor(url: URL, permit: Allow): string {
		return this.#jars.get(jarName(url, permit))?.getCookieStringSync(url.href) ?? '';
	}
}
