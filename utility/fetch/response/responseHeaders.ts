import { MASK } from '../../config/configError.ts';
import type { ResponseHeaders } from '../../gate/net/exchange.ts';

function maskCookie(cookie: string): string {
	return cookie.replace(/^([^=;]*=)?[^;]*/, `$1${MASK}`);
}

/** One string a name, without cookie values. */
export function readableHeaders(received: ResponseHeaders): Record<string, string> {
	const headers: Record<string, string> = {};
	for (const name of Object.keys(received)) {
		let value = received[name] ?? '';
		if (name === 'set-cookie' || name === 'set-cookie2') value = [value].flat().map(maskCookie);
		if (typeof value !== 'string') value = value.join(', ');
		// Assigning a string to `__proto__` does nothing, which drops that header.
		headers[name] = value;
	}
	return headers;
}
