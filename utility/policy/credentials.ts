import { ConfigError, MASK } from '../config/configError.ts';
import { AuthError, authHeader } from '../secrets/headerSyntax.ts';
import { EntryError, HostRules, parseHostRule, type HostRule } from './hostRules.ts';
import type { HttpFetchConfig, HttpFetchCredential } from '../config/options.ts';
import type { Target } from './target.ts';

export interface Credential {
	rule: HostRule;
	hosts: HostRules;
	header: string;
	value: string;
	insecureHttp: boolean;
	/** What must never reach the model. */
	secrets: string[];
}

const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;
const ONLY_VARIABLE = /^\$\{[A-Za-z_]\w*\}$/;
const MAX_VALUE_LENGTH = 16_384;
/** A user name or a part of a value that is shorter is more likely a word than a key. */
const MIN_KEY_LENGTH = 16;

/** Some APIs take their key as the user name, and `X` as the password. Removing every x would ruin every page. */
function isPlaceholder(text: string): boolean {
	return text.trim().length <= 1;
}

function expand(field: string, text: string, found: string[]): string {
	if (text.replace(VARIABLE, '').includes('${')) throw new AuthError(field, 'has a ${ that is not a plain ${VARIABLE}');
	return text.replace(VARIABLE, (_, name: string) => {
		const value = process.env[name];
		if (!value) throw new AuthError(field, `names the variable ${name}, which is not set or is empty`);
		if (field !== 'username' && field !== 'name' && !isPlaceholder(value)) found.push(value);
		return value;
	});
}

function compile({ host, insecureHttp = false, ...written }: HttpFetchCredential): Credential {
	const secrets: string[] = [];
	const auth = Object.fromEntries(
		Object.entries(written).map(([field, text]) => [field, expand(field, text, secrets)])
	);
	const [header, value] = authHeader(auth);
	if (value.length > MAX_VALUE_LENGTH) throw new AuthError(undefined, `is over ${MAX_VALUE_LENGTH} characters`);

	const { username = '', password = '', token } = auth;
	if (written.type === 'basic')
		secrets.push(value.slice('Basic '.length), isPlaceholder(password) ? username : password);
	else secrets.push(token ?? value);
	// A server may repeat a key without the scheme or cookie name that came before it.
	secrets.push(...[username, ...value.split(/[\s=;,"]+/)].filter((part) => part.length >= MIN_KEY_LENGTH));
	if (written.type === 'header') secrets.push(value.replace(/^(?:bearer|token|basic|api-?key)\s+/i, ''));

	const rule = parseHostRule(host);
	return {
		rule,
		hosts: new HostRules([rule]),
		header,
		value,
		insecureHttp,
		secrets: secrets.map((text) => text.trim()),
	};
}

function bySpecificity({ rule: a }: Credential, { rule: b }: Credential): number {
	return Number(a.wildcard) - Number(b.wildcard) || b.host.length - a.host.length || (b.port ?? 0) - (a.port ?? 0);
}

/** Expands the variables, which no other copy of the policy does. The most specific host comes first. */
export function compileCredentials(entries: readonly HttpFetchCredential[]): Credential[] {
	const seen = new Set<string>();
	const credentials = entries.map((entry, index) => {
		try {
			const credential = compile(entry);
			const { wildcard, host, port } = credential.rule;
			const slot = `${wildcard} ${host} ${port} ${credential.header}`;
			if (seen.has(slot)) throw new AuthError(undefined, 'sets a header that an earlier entry sets for the same host');
			seen.add(slot);
			return credential;
		} catch (error) {
			if (!(error instanceof AuthError || error instanceof EntryError)) throw error;
			const field = error instanceof AuthError ? error.field : 'host';
			const subject = `${field ? `the ${field} of ` : ''}entry ${index + 1}`;
			const path = ['agent', 'httpFetch', 'credentials', index, ...(field ? [field] : [])];
			throw new ConfigError(path, `agent.httpFetch.credentials: ${subject} ${error.message}`);
		}
	});
	return credentials.sort(bySpecificity);
}

/** The credentials that a request to the target carries: for each header, the most specific one. */
export function credentialsFor(credentials: readonly Credential[], { host, port }: Target): readonly Credential[] {
	if (credentials.length === 0) return credentials;
	const matching = credentials.filter(({ hosts }) => hosts.match(host, port));
	return matching.filter((credential) => matching.find(({ header }) => header === credential.header) === credential);
}

const SECRET_FIELDS = new Set(['token', 'username', 'password', 'value']);

/** Whether a secret is written out, rather than named by a variable. */
export function holdsLiteralSecret(credential: HttpFetchCredential): boolean {
	if (credential.type === 'basic') {
		return !(isPlaceholder(credential.password) ? credential.username : credential.password).includes('${');
	}
	return !(credential.type === 'bearer' ? credential.token : credential.value).includes('${');
}

/** The policy as it may be shown. */
export function maskConfig(config: HttpFetchConfig): boolean | Record<string, unknown> {
	if (typeof config === 'boolean') return config;
	const credentials = config.credentials?.map((credential) =>
		Object.fromEntries(
			Object.entries(credential).map(([field, value]) => [
				field,
				SECRET_FIELDS.has(field) && !ONLY_VARIABLE.test(String(value)) ? MASK : value,
			])
		)
	);
	return credentials ? { ...config, credentials } : { ...config };
}
