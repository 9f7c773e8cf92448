import net from 'node:net';
import tls from 'node:tls';
import { withoutBrackets, type Target } from '../policy/target.ts';
import type { HostTls } from '../secrets/certificates.ts';

/** Opens a socket to addresses that have passed the check, or to the operator's proxy. */
export type Dial = (target: Target, addresses: readonly string[], hostTls?: HostTls) => net.Socket;

/** Node's 250 ms abandons a distant server's working address for one of a family that may have no route. */
const NEXT_ADDRESS_AFTER_MS = 1000;

/** SNI and the certificate keep the name, whichever way the bytes go. */
export function tlsOptions({ host, address }: Target, hostTls: HostTls | undefined): tls.ConnectionOptions {
	return {
		host: withoutBrackets(host),
		servername: address ? undefined : host,
		secureContext: hostTls?.context,
		ALPNProtocols: ['http/1.1'],
		// Stated, so that NODE_TLS_REJECT_UNAUTHORIZED=0 cannot hand a credential to whoever answers.
		rejectUnauthorized: true,
	};
}

export const dial: Dial = (target, addresses, hostTls) => {
	const answers = addresses.map((address) => ({ address, family: net.isIP(address) }));
	const options: net.TcpNetConnectOpts = {
		host: withoutBrackets(target.host),
		port: target.port,
		// The socket's lookup can answer only with what was checked.
		lookup: (_hostname, _options, callback) => process.nextTick(callback, null, answers),
		autoSelectFamily: true,
		autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_AFTER_MS,
	};
	const socket = target.secure ? tls.connect({ ...options, ...tlsOptions(target, hostTls) }) : net.connect(options);
	return socket.setNoDelay(true).setKeepAlive(true, 60_000);
};
