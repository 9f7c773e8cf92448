import type { CookieJar } from 'tough-cookie';
import type { Exchange } from '../net/exchange.ts';
import { headerFault } from '../secrets/headerSyntax.ts';

/** What RFC 6265, section 6.1, asks a client to keep for one host. */
const MAX_COOKIES = 50;
const MAX_COOKIE_LENGTH = 4096;

/** The cookies that one call's redirects set. Each origin has a jar of its own, so none goes to another. */
export class Cookies {
	readonly #jars = new Map<string, CookieJar>();

	async take({ headers, hop }: Exchange): Promise<void> {
		const { CookieJar } = await import('tough-cookie');
		const { origin, href } = hop.url;
		const jar = this.#jars.get(origin) ?? new CookieJar(undefined, { looseMode: true });
		this.#jars.set(origin, jar);
		for (const cookie of [headers['set-cookie'] ?? []].flat().slice(0, MAX_COOKIES)) {
			const usable = cookie.length <= MAX_COOKIE_LENGTH && !headerFault('cookie', cookie);
			if (usable) jar.setCookieSync(cookie, href, { ignoreError: true });
		}
	}

	/** The value of the `Cookie` header for a request, which may be empty. */
	headerFor({ origin, href }: URL): string {
		return this.#jars.get(origin)?.getCookieStringSync(href) ?? '';
	}
}
