import { createPrivateKey } from 'node:crypto';
import { expect } from 'chai';
import { ConfigError } from '../../../../utility/config/configError.ts';
import { loadTls } from '../../../../utility/gate/secrets/certificates.ts';
import { makeCertificate, pemFile } from '../../../support/certificate.js';

describe('loadTls', () => {
	const { cert, key } = makeCertificate(['me.test']);
	const [certificate, privateKey] = [pemFile(cert), pemFile(key)];
	const locked = createPrivateKey(key).export({ type: 'pkcs8', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'a' });
	const load = (entry) => loadTls({ host: 'a.test', ...entry }, 1, { FILE: certificate });

	for (const [what, entry, words] of [
		['a missing file', { certificateAuthority: '/no/ca.pem' }, 'the file /no/ca.pem, which does not exist'],
		['a key for an authority', { certificateAuthority: privateKey }, 'does not hold certificates'],
		['a list that is cut short', { certificateAuthority: pemFile(cert + cert.slice(0, 200)) }, 'does not hold'],
		['a certificate without a key', { certificate }, 'needs a privateKey'],
		['a key without a certificate', { privateKey }, 'does not match'],
		["another's key", { certificate, privateKey: pemFile(makeCertificate(['b']).key) }, 'does not match'],
		['a locked key', { certificate, privateKey: pemFile(locked) }, 'without a passphrase'],
		['a key in place of its path', { certificate, privateKey: key }, 'must be the path'],
		['an unset variable', { certificateAuthority: '${OTHER}' }, 'OTHER, which is not set'],
	]) {
		it(`names ${String(what)}, and shows no key`, () => {
			expect(() => load(entry))
				.to.throw(ConfigError, /^agent.httpFetch.tls: the \w+ of entry 2/)
				.with.property('message')
				.that.includes(words)
				.and.not.includes(key.split('\n')[1]);
		});
	}

	it('takes one file for both, as Windows saves it, and a path from a variable', () => {
		const both = pemFile(`\ufeff${key}Bag Attributes\n${cert}`.replaceAll('\n', '\r\n'));
		const { full, anonymous } = load({ certificateAuthority: '${FILE}', certificate: both, privateKey: both });
		expect([full.presentsCertificate, anonymous.presentsCertificate]).to.deep.equal([true, false]);
	});
});
