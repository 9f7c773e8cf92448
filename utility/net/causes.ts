import { codeOf, messageOf } from '../values.ts';

export interface Cause {
	reason: string;
	words: string;
	/** Whether the same request may work later. */
	transient: boolean;
}

const TRUST = 'to trust a private authority, start Node with NODE_EXTRA_CA_CERTS';

/** In our own words, because the system's messages hold the resolved address. */
const CAUSES: [code: RegExp, reason: string, words: string, transient: boolean][] = [
	[/^ECONNREFUSED$/, 'connection_refused', 'connection refused', true],
	[/^(?:ECONNRESET|EPIPE|UND_ERR_SOCKET)$/, 'connection_reset', 'the server reset or closed the connection', true],
	[/^UND_ERR_RES_CONTENT_LENGTH/, 'connection_reset', 'the server reset or closed the connection in mid-body', true],
	[/^(?:EHOSTUNREACH|ENETUNREACH|EADDRNOTAVAIL|EAFNOSUPPORT)$/, 'unreachable', 'no route to the host', true],
	[/^ETIMEDOUT$/, 'unreachable', 'the host does not answer', true],
	[
		/^ERR_TLS_CERT_ALTNAME/,
		'certificate',
		'its certificate does not match the name, which NODE_EXTRA_CA_CERTS cannot mend',
		false,
	],
	[/^CERT_(?:HAS_EXPIRED|NOT_YET_VALID)$/, 'certificate', 'its certificate has expired or is not valid yet', false],
	[/CERT|^UNABLE_TO_VERIFY|^INVALID_(?:CA|PURPOSE)$/, 'certificate', `its certificate is not trusted; ${TRUST}`, false],
	[/^(?:ERR_SSL|ERR_TLS|EPROTO$)/, 'tls', 'the TLS handshake failed; the port may speak plain http', false],
	[/^UND_ERR_HEADERS_OVERFLOW$/, 'bad_response', 'its response headers are too large', false],
	[/^HPE_/, 'bad_response', 'its response is not valid HTTP', false],
	[/^(?:Z_|ERR__ERROR_|ERR_BROTLI)/, 'bad_encoding', 'its compressed body is corrupt or cut short', false],
];

export function causeOf(error: unknown): Cause {
	const code = error instanceof Error && error.name === 'HTTPParserError' ? 'HPE_' : codeOf(error);
	const known = CAUSES.find(([pattern]) => pattern.test(code ?? ''));
	if (known) return { reason: known[1], words: known[2], transient: known[3] };
	return { reason: 'other', words: code ?? messageOf(error), transient: false };
}
