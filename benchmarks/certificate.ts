import { generateKeyPairSync, randomBytes, sign, X509Certificate } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { isIPv4 } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface Certificate {
	/** Its subject, in DER. */
	name: Buffer;
	cert: string;
	key: string;
}

interface Terms {
	days?: number;
	issuer?: Certificate;
}

const DAY_MS = 86_400_000;
const INTEGER = 0x02;
const [SEQUENCE, SET, UTF8_STRING, OCTET_STRING, BIT_STRING, GENERALIZED_TIME] = [0x30, 0x31, 0x0c, 0x04, 0x03, 0x18];
const hex = (text: string): Buffer => Buffer.from(text, 'hex');
const VERSION_3 = hex('a003020102');
const IS_AUTHORITY = hex('300f0603551d130101ff040530030101ff');
const ECDSA_WITH_SHA256 = hex('300a06082a8648ce3d040302');
const COMMON_NAME = hex('0603550403');
const SUBJECT_ALT_NAME = hex('0603551d11');

function der(tag: number, ...parts: (Buffer | string | number[])[]): Buffer {
	const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
	const { length } = content;
	const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
	return Buffer.concat([Buffer.from([tag, ...size]), content]);
}

const daysFromNow = (days: number): Buffer =>
	der(GENERALIZED_TIME, new Date(Date.now() + days * DAY_MS).toISOString().replace(/[-:T]|\.\d+/g, ''));

/**
 * A certificate (RFC 5280), made for each run so that none expires and no key is checked in. Without an `issuer` it
 * signs itself, and without hosts it is an authority.
 */
export function makeCertificate(hosts: readonly string[], { days = 1, issuer }: Terms = {}): Certificate {
	const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
	const serial = randomBytes(8);
	const name = der(SEQUENCE, der(SET, der(SEQUENCE, COMMON_NAME, der(UTF8_STRING, `test ${serial.toString('hex')}`))));
	const names = hosts.map((host) => (isIPv4(host) ? der(0x87, host.split('.').map(Number)) : der(0x82, host)));
	const forHosts = der(SEQUENCE, SUBJECT_ALT_NAME, der(OCTET_STRING, der(SEQUENCE, ...names)));
	const signed = der(
		SEQUENCE,
		VERSION_3,
		der(INTEGER, [1], serial),
		ECDSA_WITH_SHA256,
		issuer?.name ?? name,
		der(SEQUENCE, daysFromNow(-7), daysFromNow(days)),
		name,
		publicKey.export({ type: 'spki', format: 'der' }),
		der(0xa3, der(SEQUENCE, hosts.length > 0 ? forHosts : IS_AUTHORITY))
	);
	const signature = sign('sha256', signed, issuer?.key ?? privateKey);
	const whole = der(SEQUENCE, signed, ECDSA_WITH_SHA256, der(BIT_STRING, [0], signature));
	return {
		name,
		cert: new X509Certificate(whole).toString(),
		key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
	};
}

export const makeAuthority = (terms?: Terms): Certificate => makeCertificate([], terms);

let folder: string | undefined;
let files = 0;

/** The path of a new file, which lasts as long as this process. */
export function pemFile(text: string): string {
	if (!folder) {
		folder = mkdtempSync(join(tmpdir(), 'pem-'));
		process.on('exit', () => rmSync(folder!, { recursive: true, force: true }));
	}
	const path = join(folder, `${files++}.pem`);
	writeFileSync(path, text);
	return path;
}
