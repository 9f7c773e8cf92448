import net from 'node:net';
import tls from 'node:tls';
import { withoutBrackets, type Target } from '../policy/target.ts';

/** Opens a socket to addresses that have passed the check. */
export type Dial = (target: Target, addresses: readonly string[]) => net.Socket;

/** Node's 250 ms abandons a distant server's working address for one of a family that may have no route. */
const NEXT_ADDRESS_AFTER_MS = 1000;

export const dial: Dial = ({ host, port, secure, address: literal }, addresses) => {
	const answers = addresses.map((address) => ({ address, family: net.isIP(address) }));
	const options: net.TcpNetConnectOpts = {
		host: withoutBrackets(host),
		port,
		// The socket's lookup can answer only with what was checked, while SNI and the certificate keep the name.
		lookup: (_hostname, _options, callback) => process.nextTick(callback, null, answers),
		autoSelectFamily: true,
		autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_AFTER_MS,
	};
	const socket = secure
		? // Stated, so that NODE_TLS_REJECT_UNAUTHORIZED=0 cannot hand a credential to whoever answers.
			tls.connect({
				...options,
				servername: literal ? undefined : host,
				ALPNProtocols: ['http/1.1'],
				rejectUnauthorized: true,
			})
		: net.connect(options);
	return socket.setNoDelay(true).setKeepAlive(true, 60_000);
};
