import { ConfigError } from '../../config/configError.ts';
import type { HttpFetchCredential } from '../../config/options.ts';
import { expandVariables, VariableError, type Variables } from '../../config/variables.ts';
import { FileError, SecretFile } from './files.ts';
import { AuthError, authHeader } from './headerSyntax.ts';
import { clientCredential, parseTokenUrl, type TokenEndpoint } from './oauth.ts';

const MAX_VALUE_LENGTH = 16_384;
/** A user name or a part of a value that is shorter is more likely a word than a key. */
const MIN_KEY_LENGTH = 16;
/** The field of each type that a file can give. */
const SECRET_FIELD: Record<string, string> = {
	bearer: 'token',
	basic: 'password',
	header: 'value',
	oauth2: 'clientSecret',
};
/** Takes the place of what is missing, so that the rest of an entry can be checked. */
const STAND_IN = 'x';

type Fields = Record<string, string>;

/** Some APIs take their key as the user name, and `X` as the password. Removing every x would ruin every page. */
export function isPlaceholder(text: string): boolean {
	return text.trim().length <= 1;
}

/** The header that these fields make, and what of it must never reach the model. */
function headerOf(auth: Fields): { name: string; value: string; secrets: string[] } {
	if (auth.type === 'oauth2') {
		const { name, value } = headerOf(clientCredential(auth));
		// The client's id is no secret (RFC 6749, section 2.2).
		const secrets = [value.slice('Basic '.length), auth.clientSecret!.trim()];
		return { name, value, secrets: secrets.filter((secret) => !isPlaceholder(secret)) };
	}
	const [name, value] = authHeader(auth);
	if (value.length > MAX_VALUE_LENGTH) throw new AuthError(undefined, `is over ${MAX_VALUE_LENGTH} characters`);
	const { type, username = '', password = '', token } = auth;
	const secrets =
		type === 'basic' ? [value.slice('Basic '.length), isPlaceholder(password) ? username : password] : [token ?? value];
	// A server may repeat a key without the scheme or cookie name that came before it.
	secrets.push(...[username, ...value.split(/[\s=;,"]+/)].filter((part) => part.length >= MIN_KEY_LENGTH));
	if (type === 'header') secrets.push(value.replace(/^(?:bearer|token|basic|api-?key)\s+/i, ''));
	return { name, value, secrets: [...new Set(secrets.map((text) => text.trim()))] };
}

/** One entry of `credentials`. The constructor throws for a malformed one. What is only missing becomes `fault`. */
export class CredentialValue {
	readonly headerName: string;
	readonly file: SecretFile | undefined;
	/** For `oauth2`, whose `value` goes to this endpoint alone. Absent while a variable is missing. */
	readonly endpoint: TokenEndpoint | undefined;
	/** The latest good value of the header, and the secrets in it. */
	value: string | undefined;
	secrets: readonly string[] = [];
	/** The values of its variables. */
	readonly variableSecrets: string[] = [];
	fault: ConfigError | undefined;
	readonly #index: number;
	readonly #fields: Fields = {};
	readonly #secretField: string;

	constructor(
		{ host: _host, insecureHttp: _http, ...written }: HttpFetchCredential,
		index: number,
		variables: Variables
	) {
		this.#index = index;
		const secretField = (this.#secretField = SECRET_FIELD[written.type] ?? 'token');
		const { tokenParams, ...texts }: { type: string; tokenParams?: Fields } = written;
		if (tokenParams && written.type !== 'oauth2') throw this.#error('tokenParams', 'is only for the type oauth2');
		const params = Object.entries(tokenParams ?? {}).map(([name, text]) => [
			name,
			this.#expand('tokenParams', text, variables),
		]);
		const given = Object.entries<string | undefined>(texts);
		for (const [field, text] of given)
			if (text !== undefined) this.#fields[field] = this.#expand(field, text, variables);

		const { [`${secretField}File`]: path, ...auth } = this.#fields;
		if (path !== undefined && secretField in auth) {
			throw this.#error(undefined, `has both ${secretField} and ${secretField}File; keep one`);
		}
		this.#fields = path === undefined ? auth : { ...auth, [secretField]: STAND_IN };
		try {
			const { name, value, secrets } = headerOf(this.#fields);
			this.headerName = name;
			if (auth.tokenUrl && !this.fault) {
				const scope = auth.scope?.trim();
				this.endpoint = {
					url: parseTokenUrl(auth.tokenUrl),
					params: { ...(scope && { scope }), ...Object.fromEntries(params) },
					secretInBody: auth.clientAuth === 'body',
				};
			}
			if (path === undefined && !this.fault) [this.value, this.secrets] = [value, secrets];
		} catch (error) {
			throw error instanceof AuthError ? this.#error(error.field, error.message) : error;
		}
		if (path !== undefined && !this.fault) this.file = new SecretFile(path);
		this.reread();
	}

	/** Takes what the file holds now. When that is unusable, `value` stays and `fault` says why. */
	reread(): void {
		if (!this.file) return;
		try {
			const { value, secrets } = headerOf({ ...this.#fields, [this.#secretField]: this.file.read() });
			if (value !== this.value) [this.value, this.secrets] = [value, secrets];
			this.fault = undefined;
		} catch (error) {
			if (!(error instanceof FileError || error instanceof AuthError)) throw error;
			this.fault = this.#error(`${this.#secretField}File`, error.message);
		}
	}

	#expand(field: string, text: string, variables: Variables): string {
		const secret = field === this.#secretField;
		try {
			return expandVariables(text, variables, (value) => {
				if (secret && !isPlaceholder(value)) this.variableSecrets.push(value.trim());
			});
		} catch (error) {
			if (!(error instanceof VariableError)) throw error;
			const fault = this.#error(field, error.message);
			if (text.replace(/\$\{[A-Za-z_]\w*\}/g, '').includes('${')) throw fault;
			this.fault ??= fault;
			return STAND_IN;
		}
	}

	#error(field: string | undefined, problem: string): ConfigError {
		const subject = `${field ? `the ${field} of ` : ''}entry ${this.#index + 1}`;
		const path = ['agent', 'httpFetch', 'credentials', this.#index, ...(field ? [field] : [])];
		return new ConfigError(path, `agent.httpFetch.credentials: ${subject} ${problem}`);
	}
}
