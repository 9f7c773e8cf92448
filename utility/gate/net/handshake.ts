import type { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import type { HostTls } from '../secrets/certificates.ts';
import { codeOf } from '../../values.ts';
import { isClosedByPeer, NetworkFault, REJECTS_CERTIFICATE, WANTS_CERTIFICATE } from './causes.ts';

/** One try at a connection, which its owner can give up. */
export interface Attempt {
	/** Set once it is given up. */
	readonly error: Error | undefined;
	/** Ends the step that is under way. */
	stopConnecting: ((error: Error) => void) | undefined;
	/** Whether that step waits for a proxy. */
	waitsForProxy: boolean;
}

/** A client learns the server's signature algorithms only from a request for its certificate. */
export function wasAskedForCertificate(socket: Socket): boolean {
	return socket instanceof TLSSocket && (socket.getSharedSigalgs()?.length ?? 0) > 0;
}

/** The error of a connection that ended before its first response, as a fault of the client certificate if it is one. */
export function blameCertificate(error: Error, asked: boolean, hostTls: HostTls | undefined): Error {
	const refused = isClosedByPeer(error) || /^ERR_SSL_.*ALERT/.test(codeOf(error) ?? '');
	if (!asked || !refused) return error;
	const words = hostTls?.presentsCertificate ? REJECTS_CERTIFICATE : WANTS_CERTIFICATE;
	return new NetworkFault({ reason: 'certificate', words, transient: false }, error);
}

/** Apart from the attempt, which this listener would otherwise keep for as long as the socket lasts. */
function connected(socket: Socket, hostTls: HostTls | undefined): Promise<void> {
	return new Promise((resolve, reject) => {
		let asked = false;
		// Up to TLS 1.2 a server that refuses the certificate may just hang up, and a closed socket tells nothing.
		socket.prependOnceListener('end', () => (asked = wasAskedForCertificate(socket)));
		socket.on('error', (error) => reject(blameCertificate(error, asked || wasAskedForCertificate(socket), hostTls)));
		socket.once(socket instanceof TLSSocket ? 'secureConnect' : 'connect', resolve);
	});
}

/** Resolves when the socket is connected and, for TLS, its peer is verified. */
export function established(socket: Socket, hostTls: HostTls | undefined, attempt: Attempt): Promise<void> {
	attempt.stopConnecting = (error) => socket.destroy(error);
	return connected(socket, hostTls);
}
