import { MASK } from '../../config/configError.ts';
import type { HttpFetchConfig, HttpFetchCredential, NotifyOptions, ProxyOptions } from '../../config/options.ts';
import { isOnlyVariable } from '../../config/variables.ts';
import { isRecord } from '../../values.ts';
import { isPlaceholder } from './credentialValue.ts';

const SECRET_FIELDS = new Set(['token', 'username', 'password', 'value', 'clientSecret']);

const maskSecret = (text: string): string => (isOnlyVariable(text) ? text : MASK);

/** Whether a secret is written out, rather than named by a variable or a file. */
export function holdsLiteralSecret(credential: HttpFetchCredential): boolean {
	const { token, username, password, value, clientSecret }: Record<string, unknown> = { ...credential };
	const secret =
		typeof password === 'string' && isPlaceholder(password) ? username : (password ?? token ?? value ?? clientSecret);
	return typeof secret === 'string' && !secret.includes('${');
}

function maskField(field: string, value: unknown): unknown {
	// Some grants put a password or a token there.
	if (field === 'tokenParams' && isRecord(value)) {
		return Object.fromEntries(Object.entries(value).map(([name, text]) => [name, maskSecret(String(text))]));
	}
	if (typeof value !== 'string') return value;
	if (SECRET_FIELDS.has(field) || value.includes('-----BEGIN')) return maskSecret(value);
	return field === 'tokenUrl' ? value.replace(/\?.+/s, `?${MASK}`) : value;
}

function maskEntry(entry: object): Record<string, unknown> {
	return Object.fromEntries(Object.entries(entry).map(([field, value]) => [field, maskField(field, value)]));
}

/** A proxy's settings as they may be shown. */
export function maskProxy(proxy: ProxyOptions): ProxyOptions {
	return { ...proxy, url: proxy.url.replace(/^(\s*https?:\/\/)?.*@/is, `$1${MASK}@`) };
}

/** `agent.notify` as it may be shown. Whoever knows a webhook's URL can post to it. */
export function maskNotify({ url, secret, proxy, ...others }: NotifyOptions): NotifyOptions {
	return {
		...others,
		url: maskSecret(url),
		...(secret && { secret: maskSecret(secret) }),
		...(proxy && { proxy: maskProxy(proxy) }),
	};
}

/** The policy as it may be shown. */
export function maskConfig(config: HttpFetchConfig): boolean | Record<string, unknown> {
	if (typeof config === 'boolean') return config;
	const { credentials, proxy, tls } = config;
	return {
		...config,
		...(credentials && { credentials: credentials.map(maskEntry) }),
		...(tls && { tls: tls.map(maskEntry) }),
		...(proxy && { proxy: maskProxy(proxy) }),
	};
}
