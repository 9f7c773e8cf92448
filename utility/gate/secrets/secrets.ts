import type { HttpFetchCredential } from '../../config/options.ts';
import type { Variables } from '../../config/variables.ts';
import { CredentialValue } from './credentialValue.ts';
import { TokenSource } from './oauth.ts';
import { Scrubber } from './scrubber.ts';

export interface SecretsOptions {
	variables: Variables;
	/** Other secrets to scrub, such as a proxy's password. */
	extra?: readonly string[];
	/** A missing variable or file is thrown by `value`, and not by the constructor. */
	lenient?: boolean;
}

const REREAD_AFTER_MS = 1000;
/** How long a value outlasts its file, which bridges a rotation that removes the file before it writes the next. */
const GRACE_MS = 4000;
/** Past this many characters of earlier tokens and values of files, the older half is forgotten. */
const MAX_EARLIER_CHARS = 1_000_000;
/** What a short value counts as, for its share of the scrubber's tables. */
const MIN_COUNTED_CHARS = 200;

const sizeOf = (secret: string): number => Math.max(secret.length, MIN_COUNTED_CHARS);

/** The values of `credentials`. Files are read again when a value or the scrubber is used, so no timer runs. */
export class Secrets {
	/** One object for good, which knows every current and earlier value. Absent when there is nothing to scrub. */
	readonly scrubber: Scrubber | undefined;
	readonly #credentials: readonly CredentialValue[];
	readonly #extra: readonly string[];
	/** When each credential that has a file was last read without a fault. */
	readonly #goodAt = new Map<CredentialValue, number>();
	#readAt = performance.now();
	readonly #tokenSources: readonly (TokenSource | undefined)[];
	/** The latest access token of each `oauth2` entry. */
	readonly #tokens = new Map<number, string>();
	/** Oldest first. */
	readonly #earlier = new Set<string>();
	#earlierChars = 0;

	/** @throws {ConfigError} For an entry that is malformed or, unless `lenient`, lacks its variable or file. */
	constructor(entries: readonly HttpFetchCredential[], { variables, extra = [], lenient = false }: SecretsOptions) {
		this.#extra = extra;
		this.#credentials = entries.map((entry, index) => {
			const credential = new CredentialValue(entry, index, variables);
			if (credential.fault && !lenient) throw credential.fault;
			if (credential.file) this.#goodAt.set(credential, credential.fault ? -Infinity : this.#readAt);
			return credential;
		});
		this.#tokenSources = this.#credentials.map(
			({ endpoint }, index) =>
				endpoint &&
				new TokenSource({
					...endpoint,
					authorization: () => this.#current(index),
					onToken: (token) => this.#takeToken(index, token),
				})
		);
		const secrets = this.#known();
		if (this.#goodAt.size > 0) this.scrubber = new Scrubber(secrets, () => this.#refresh());
		else if (secrets.some(Boolean)) this.scrubber = new Scrubber(secrets);
	}

	/** In lower case. */
	headerName(index: number): string {
		return this.#credentials[index]!.headerName;
	}

	/** For an `oauth2` entry, the source of its header, in place of `value`. */
	tokenSource(index: number): TokenSource | undefined {
		return this.#tokenSources[index];
	}

	/** @throws {ConfigError} When the entry's variable or file is missing or unusable, also long after boot. */
	value(index: number): string {
		if (this.#tokenSources[index]) throw new Error("an oauth2 client's secret goes to its token server alone");
		return this.#current(index);
	}

	#current(index: number): string {
		const credential = this.#credentials[index]!;
		if (credential.file) this.#refresh();
		const { fault, value } = credential;
		if (fault && this.#readAt - (this.#goodAt.get(credential) ?? -Infinity) > GRACE_MS) throw fault;
		return value!;
	}

	#known(): string[] {
		const current = this.#credentials.flatMap(({ secrets, variableSecrets }) => [...secrets, ...variableSecrets]);
		return [...this.#extra, ...current, ...this.#tokens.values(), ...this.#earlier];
	}

	#refresh(): void {
		const now = performance.now();
		if (now - this.#readAt < REREAD_AFTER_MS) return;
		this.#readAt = now;
		for (const credential of this.#goodAt.keys()) {
			const { secrets } = credential;
			credential.reread();
			if (!credential.fault) this.#goodAt.set(credential, now);
			if (credential.secrets !== secrets) this.#rotate(secrets, credential.secrets);
		}
	}

	#takeToken(index: number, token: string): void {
		const earlier = this.#tokens.get(index);
		this.#tokens.set(index, token);
		this.#rotate(earlier ? [earlier] : [], [token]);
	}

	#rotate(earlier: readonly string[], current: readonly string[]): void {
		this.scrubber!.add(current);
		for (const secret of earlier) {
			if (!this.#earlier.delete(secret)) this.#earlierChars += sizeOf(secret);
			this.#earlier.add(secret);
		}
		if (this.#earlierChars > MAX_EARLIER_CHARS) this.#forgetOldest();
	}

	#forgetOldest(): void {
		for (const secret of this.#earlier) {
			if (this.#earlierChars <= MAX_EARLIER_CHARS / 2) break;
			this.#earlier.delete(secret);
			this.#earlierChars -= sizeOf(secret);
		}
		this.scrubber!.replace(this.#known());
	}
}
