import { createPrivateKey, X509Certificate } from 'node:crypto';
import { createSecureContext, type SecureContext } from 'node:tls';
import { ConfigError } from '../../config/configError.ts';
import type { TlsOptions } from '../../config/options.ts';
import { expandVariables, VariableError, type Variables } from '../../config/variables.ts';
import { FileError, readSmallFile } from './files.ts';
import { codeOf } from '../../values.ts';

/** How to speak TLS to one host. */
export interface HostTls {
	context: SecureContext;
	presentsCertificate: boolean;
}

/** An entry of `tls`, ready for use. */
export interface LoadedTls {
	full: HostTls;
	/** With the entry's authority, and without its client certificate. */
	anonymous: HostTls;
}

type FileField = Exclude<keyof TlsOptions, 'host'>;

const MAX_PEM_BYTES = 4_000_000;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*(?:-----END CERTIFICATE-----)?/g;

/** Node passes over whatever it cannot parse in a list of authorities, so each is parsed here. */
function certificatesIn(pem: string): X509Certificate[] {
	return (pem.match(CERTIFICATE) ?? ['']).map((block) => new X509Certificate(block));
}

const joined = (certificates: X509Certificate[] | undefined): string | undefined => certificates?.join('');

/** @throws {ConfigError} For a file that is missing or is not what its field says, and a key that does not match. */
export function loadTls(entry: TlsOptions, index: number, variables: Variables): LoadedTls {
	const fault = (field: FileField, problem: string): ConfigError =>
		new ConfigError(
			['agent', 'httpFetch', 'tls', index, field],
			`agent.httpFetch.tls: the ${field} of entry ${index + 1} ${problem}`
		);

	function load<Parsed>(field: FileField, parse: (pem: string) => Parsed, expected: string): Parsed | undefined {
		let path = entry[field];
		if (path === undefined) return undefined;
		if (path.includes('-----BEGIN')) throw fault(field, 'must be the path of a PEM file, and not its text');
		try {
			path = expandVariables(path, variables);
			return parse(readSmallFile(path, MAX_PEM_BYTES).text);
		} catch (error) {
			const known = error instanceof FileError || error instanceof VariableError;
			throw fault(field, (known ? error : new FileError(path, `does not hold ${expected}`)).message);
		}
	}

	const authorities = load('certificateAuthority', certificatesIn, 'certificates in PEM form');
	const chain = load('certificate', certificatesIn, 'certificates in PEM form');
	const key = load('privateKey', createPrivateKey, 'a private key in PEM form, without a passphrase');
	if (chain && !key) throw fault('certificate', 'needs a privateKey');
	if (key && !chain?.[0]!.checkPrivateKey(key)) throw fault('privateKey', 'does not match its certificate');

	const subjects = new Set(authorities?.map(({ subject }) => subject));
	// Lets an intermediate be trusted without its root. It is set only then, as it blurs OpenSSL's reasons for a refusal.
	const allowPartialTrustChain = authorities?.some(({ issuer }) => !subjects.has(issuer));
	const trust = { ca: joined(authorities), allowPartialTrustChain };
	const anonymous = { context: createSecureContext(trust), presentsCertificate: false };
	if (!key) return { full: anonymous, anonymous };
	try {
		const identity = { cert: joined(chain), key: key.export({ type: 'pkcs8', format: 'pem' }) };
		return { full: { context: createSecureContext({ ...trust, ...identity }), presentsCertificate: true }, anonymous };
	} catch (error) {
		throw fault('certificate', `cannot be used (${codeOf(error)})`);
	}
}
