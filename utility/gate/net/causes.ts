import { codeOf, messageOf } from '../../values.ts';

/** Why a request failed, in our own words, because the system's messages hold the resolved address. */
export interface Cause {
	reason: string;
	words: string;
	/** Whether the same request may work later. */
	transient: boolean;
	/** What a proxy answered. */
	status?: number;
	/** Whether the call's deadline ended it. */
	timedOut?: boolean;
}

/** A failure whose cause takes more to tell than a code. In its words, `TLS_SETTING` stands for that setting's name. */
export class NetworkFault extends Error {
	readonly known: Cause;

	constructor(known: Cause, cause?: unknown) {
		super(known.words, { cause });
		this.known = known;
	}
}

const CLOSED_BY_PEER = /^(?:ECONNRESET|EPIPE|UND_ERR_SOCKET)$/;
const TRUST = 'as the certificateAuthority of this host in TLS_SETTING, or in NODE_EXTRA_CA_CERTS';
export const WANTS_CERTIFICATE =
	'the server wants a client certificate; give this host a certificate and privateKey in TLS_SETTING';
export const REJECTS_CERTIFICATE = 'the server did not accept the client certificate of this host in TLS_SETTING';

/** The first match wins. */
const CAUSES: [code: RegExp, reason: string, words: string, transient?: boolean][] = [
	[/^ECONNREFUSED$/, 'connection_refused', 'connection refused', true],
	[CLOSED_BY_PEER, 'connection_reset', 'the server reset or closed the connection', true],
	[/^UND_ERR_RES_CONTENT_LENGTH/, 'connection_reset', 'the server reset or closed the connection in mid-body', true],
	[/^(?:EHOSTUNREACH|ENETUNREACH|EADDRNOTAVAIL|EAFNOSUPPORT)$/, 'unreachable', 'no route to the host', true],
	[/^ETIMEDOUT$/, 'unreachable', 'the host does not answer', true],
	[
		/^ERR_TLS_CERT_ALTNAME/,
		'certificate',
		'its certificate does not match the name, which neither TLS_SETTING nor NODE_EXTRA_CA_CERTS can mend',
	],
	[/^CERT_(?:HAS_EXPIRED|NOT_YET_VALID)$/, 'certificate', 'its certificate has expired or is not valid yet'],
	[
		// The server sent no issuer, so nothing shows whether that is an intermediate or a root.
		/^UNABLE_TO_VERIFY_LEAF_SIGNATURE$/,
		'certificate',
		`its certificate is not trusted: the chain is incomplete, as it came without its issuer; give that intermediate or unknown authority ${TRUST}`,
	],
	[
		/^(?!ERR_SSL).*CERT|^INVALID_(?:CA|PURPOSE)$/,
		'certificate',
		`its certificate is not trusted: the chain leads to an unknown authority; give that ${TRUST}`,
	],
	[/^ERR_SSL_.*(?:ALERT|UNSUPPORTED_PROTOCOL)/, 'tls', 'the TLS handshake failed; the server refused its terms'],
	[/^(?:ERR_SSL|ERR_TLS|EPROTO$)/, 'tls', 'the TLS handshake failed; the port may speak plain http'],
	[/^(?:UND_ERR_HEADERS|HPE_HEADER)_OVERFLOW$/, 'bad_response', 'its response headers are too large'],
	[/^HPE_/, 'bad_response', 'its response is not valid HTTP'],
	[/^(?:Z_|ERR__ERROR_|ERR_BROTLI)/, 'bad_encoding', 'its compressed body is corrupt or cut short'],
];

export function isClosedByPeer(error: unknown): boolean {
	return CLOSED_BY_PEER.test(codeOf(error) ?? '');
}

export function lookUpCause(error: unknown): Cause {
	if (error instanceof NetworkFault) return error.known;
	const code = error instanceof Error && error.name === 'HTTPParserError' ? 'HPE_' : codeOf(error);
	const row = CAUSES.find(([pattern]) => pattern.test(code ?? ''));
	if (!row) return { reason: 'other', words: code ?? messageOf(error), transient: false };
	const [, reason, words, transient = false] = row;
	return { reason, words, transient };
}

/** `settingPrefix` is what comes before a key of the policy where the caller's user writes it. */
export function causeOf(error: unknown, settingPrefix = 'agent.httpFetch.'): Cause {
	const cause = lookUpCause(error);
	return { ...cause, words: cause.words.replace('TLS_SETTING', `${settingPrefix}tls`) };
}
