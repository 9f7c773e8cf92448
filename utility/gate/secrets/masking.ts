import { MASK } from '../../config/configError.ts';
import type { HttpFetchConfig, HttpFetchCredential, ProxyOptions } from '../../config/options.ts';
import { isOnlyVariable } from '../../config/variables.ts';
import { isPlaceholder } from './credential.ts';

const SECRET_FIELDS = new Set(['token', 'username', 'password', 'value']);

/** Whether a secret is written out, rather than named by a variable or a file. */
export function holdsLiteralSecret(credential: HttpFetchCredential): boolean {
	const { token, username, password, value }: Record<string, unknown> = { ...credential };
	const secret = typeof password === 'string' && isPlaceholder(password) ? username : (password ?? token ?? value);
	return typeof secret === 'string' && !secret.includes('${');
}

function maskCredential(credential: HttpFetchCredential): Record<string, unknown> {
	return Object.fromEntries(
		Object.entries(credential).map(([field, value]) => [
			field,
			SECRET_FIELDS.has(field) && !isOnlyVariable(String(value)) ? MASK : value,
		])
	);
}

/** A proxy's settings as they may be shown. */
export function maskProxy(proxy: ProxyOptions): ProxyOptions {
	return { ...proxy, url: proxy.url.replace(/^(\s*https?:\/\/)?.*@/is, `$1${MASK}@`) };
}

/** The policy as it may be shown. */
export function maskConfig(config: HttpFetchConfig): boolean | Record<string, unknown> {
	if (typeof config === 'boolean') return config;
	const { credentials, proxy } = config;
	return {
		...config,
		...(credentials && { credentials: credentials.map(maskCredential) }),
		...(proxy && { proxy: maskProxy(proxy) }),
	};
}
