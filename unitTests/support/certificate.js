import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';
import { isIPv4 } from 'node:net';

const DAY_MS = 86_400_000;
const [SEQUENCE, SET, UTF8_STRING, OCTET_STRING, BIT_STRING, GENERALIZED_TIME] = [0x30, 0x31, 0x0c, 0x04, 0x03, 0x18];
const hex = (text) => Buffer.from(text, 'hex');
const VERSION_3_SERIAL_1 = hex('a003020102020101');
const ECDSA_WITH_SHA256 = hex('300a06082a8648ce3d040302');
const COMMON_NAME = hex('0603550403');
const SUBJECT_ALT_NAME = hex('0603551d11');

function der(tag, ...parts) {
	const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
	const { length } = content;
	const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
	return Buffer.concat([Buffer.from([tag, ...size]), content]);
}

const daysFromNow = (days) =>
	der(GENERALIZED_TIME, new Date(Date.now() + days * DAY_MS).toISOString().replace(/[-:T]|\.\d+/g, ''));

/** A self-signed certificate (RFC 5280), made for each run so that none expires and no key is checked in. */
export function makeCertificate(hosts, { days = 1 } = {}) {
	const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
	const name = der(SEQUENCE, der(SET, der(SEQUENCE, COMMON_NAME, der(UTF8_STRING, `test ${hosts[0]} ${days}`))));
	const names = hosts.map((host) => (isIPv4(host) ? der(0x87, host.split('.').map(Number)) : der(0x82, host)));
	const signed = der(
		SEQUENCE,
		VERSION_3_SERIAL_1,
		ECDSA_WITH_SHA256,
		name,
		der(SEQUENCE, daysFromNow(-7), daysFromNow(days)),
		name,
		publicKey.export({ type: 'spki', format: 'der' }),
		der(0xa3, der(SEQUENCE, der(SEQUENCE, SUBJECT_ALT_NAME, der(OCTET_STRING, der(SEQUENCE, ...names)))))
	);
	const whole = der(SEQUENCE, signed, ECDSA_WITH_SHA256, der(BIT_STRING, [0], sign('sha256', signed, privateKey)));
	return { cert: new X509Certificate(whole).toString(), key: privateKey.export({ type: 'pkcs8', format: 'pem' }) };
}
