import { createHash, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';

/** Digests have one length, so comparing them tells nothing of the token's. */
function digest(text: string): Buffer {
	return createHash('sha256').update(text).digest();
}

function refusal(token: string | undefined, headers: Headers): string | undefined {
	// Any web page can make its visitor's browser post to loopback, and the browser then names the page's origin.
	if (token === undefined) return headers.has('origin') ? 'calls from a web page need WEBFETCH_TOOL_TOKEN' : undefined;
	const given = /^bearer +(.+)$/i.exec(headers.get('authorization') ?? '')?.[1] ?? '';
	return timingSafeEqual(digest(given), digest(token)) ? undefined : 'the bearer token is missing or wrong';
}

export function requireAccess(token: string | undefined): MiddlewareHandler {
	return async (context, next) => {
		const message = refusal(token, context.req.raw.headers);
		if (message === undefined) return next();
		return context.json({ error: 'unauthorized', message }, 401, { 'www-authenticate': 'Bearer' });
	};
}
