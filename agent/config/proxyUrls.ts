import { isOnlyVariable } from '../../utility/config/variables.ts';

/** Under `agent`. */
export const PROXY_URLS = [
	['httpFetch', 'proxy', 'url'],
	['modelProxy', 'url'],
	['notify', 'proxy', 'url'],
] as const;

/** The URL without a password that is written out in it, or a user name that stands for one. Undefined if it has none. */
export function withoutLogin(url: unknown): string | undefined {
	// Not by the URL parser, since any part may be a ${VARIABLE}.
	const [, scheme, login, rest] = (typeof url === 'string' && /^([^@]*?\/\/|)(.*)@(.*)$/s.exec(url)) || [];
	if (!login || isOnlyVariable(login.replace(/^[^:]*:/, ''))) return undefined;
	return `${scheme}${rest}`;
}
