import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect } from 'chai';
import { ConfigError } from '../../../../utility/config/configError.ts';
import { Secrets } from '../../../../utility/gate/secrets/secrets.ts';
import { holdsLiteralSecret, maskConfig } from '../../../../utility/gate/secrets/masking.ts';
import { REDACTED } from '../../../../utility/gate/secrets/scrubber.ts';

const host = 'a.test';
const secretsOf = (entry, options) => new Secrets([{ host, type: 'bearer', ...entry }], { variables: {}, ...options });

describe('Secrets', () => {
	let folder, file, ahead;
	const longAgo = new Date(Date.now() - 60_000);
	const write = (text, to = file) => {
		fs.writeFileSync(to, text);
		fs.utimesSync(to, longAgo, longAgo);
	};
	const later = (ms = 1001) => (ahead += ms);

	beforeEach(() => {
		folder = fs.mkdtempSync(path.join(os.tmpdir(), 'secrets-'));
		file = path.join(folder, 'token');
		ahead = 0;
		performance.now = () => ahead;
	});
	afterEach(() => {
		delete performance.now;
		fs.rmSync(folder, { recursive: true });
	});

	it('uses the variables that it is given, and scrubs the extra secrets too', () => {
		const secrets = secretsOf({ token: '${PATH}' }, { variables: { PATH: 'given-token' }, extra: ['proxy-word'] });
		expect([secrets.headerName(0), secrets.value(0)]).to.deep.equal(['authorization', 'Bearer given-token']);
		expect(secrets.scrubber.scrub('given-token proxy-word')).to.equal(`${REDACTED} ${REDACTED}`);
		expect(() => secretsOf({ token: '${PATH}' })).to.throw(ConfigError, 'PATH, which is not set');
		expect(new Secrets([], { variables: {} }).scrubber).to.equal(undefined);
	});

	for (const [entry, text, value] of [
		[{ tokenFile: '${DIR}/token' }, 'one-${A}\n', 'Bearer one-${A}'],
		[{ type: 'basic', username: 'me', passwordFile: '${DIR}/token' }, ' p-word \r\n', `Basic ${btoa('me: p-word ')}`],
		[{ type: 'header', name: 'X-Key', valueFile: '${DIR}/token' }, '\ufeffthe-key', 'the-key'],
	]) {
		it(`reads ${Object.keys(entry).at(-1)} as it is, without a final line break`, () => {
			write(text);
			const secrets = secretsOf(entry, { variables: { DIR: folder } });
			expect(secrets.value(0)).to.equal(value);
			expect(secrets.scrubber.scrub(`${text.trim()} ${folder}`)).to.equal(`${REDACTED} ${folder}`);
			expect(holdsLiteralSecret({ type: 'bearer', ...entry })).to.equal(false);
		});
	}

	for (const [what, make, words] of [
		['missing', () => {}, 'does not exist'],
		['empty', () => write('\n'), 'is empty'],
		['two lines', () => write('top-secret\nmore\n'), 'control character'],
		['huge', () => write('a'.repeat(70_000)), 'is over 65536 bytes'],
		['a folder', () => fs.mkdirSync(file), 'not a regular file'],
		['a FIFO', () => execFileSync('mkfifo', [file]), 'not a regular file'],
	]) {
		it(`refuses a file that is ${what}: at once, or when lenient on use`, () => {
			make();
			const expected = new RegExp(`^(?!.*top-secret).*the tokenFile of entry 1 .*${words}`);
			expect(() => secretsOf({ tokenFile: file })).to.throw(ConfigError, expected);
			const lenient = secretsOf({ tokenFile: file }, { lenient: true });
			expect(() => lenient.value(0)).to.throw(ConfigError, expected);
		});
	}

	it('is lenient about what is missing, and not about what is malformed', () => {
		const lenient = (entry) => secretsOf(entry, { lenient: true });
		const secrets = lenient({ type: 'header', name: 'X-Key', value: '${KEY}' });
		expect(secrets.headerName(0)).to.equal('x-key');
		expect(() => secrets.value(0)).to.throw(ConfigError, 'KEY, which is not set');
		expect(() => lenient({ token: '${A:-b}' })).to.throw('not a plain');
		expect(() => lenient({ token: 'a', tokenFile: file })).to.throw('both token and tokenFile');
		expect(() => lenient({ token: 'a', valueFile: file })).to.throw('takes only token');
		expect(() => lenient({ type: 'header', name: 'host', value: '${KEY}' })).to.throw('set by the connection');
	});

	it('does not show a secret that was given as a path', () => {
		expect(() => secretsOf({ tokenFile: 'top-secret' })).to.throw(/^(?!.*top-secret).*does not exist/);
	});

	it('follows a rename and a swapped link, and scrubs every value, also one that was never sent', () => {
		const link = path.join(folder, 'link');
		write('first-token');
		fs.symlinkSync(file, link);
		const secrets = secretsOf({ tokenFile: link });
		const { scrubber } = secrets;

		write('second-token', `${file}.new`);
		fs.renameSync(`${file}.new`, file);
		later();
		expect(secrets.value(0)).to.equal('Bearer second-token');

		write('third-token', `${file}.3`);
		fs.symlinkSync(`${file}.3`, `${link}.new`);
		fs.renameSync(`${link}.new`, link);
		later();
		expect(scrubber.scrub('first-token second-token third-token')).to.equal(Array(3).fill(REDACTED).join(' '));
		expect(secrets.value(0)).to.equal('Bearer third-token');
	});

	it('bridges a short gap, fails on a long one, and recovers', () => {
		write('first-token');
		const secrets = secretsOf({ tokenFile: file });
		fs.rmSync(file);
		later();
		expect(secrets.value(0)).to.equal('Bearer first-token');
		later(4000);
		expect(() => secrets.value(0)).to.throw(ConfigError, `${file}, which does not exist`);
		write('second-token');
		later();
		expect(secrets.value(0)).to.equal('Bearer second-token');
	});

	it('neither sends nor scrubs the start of a file that is being written', () => {
		write('first-token');
		const secrets = secretsOf({ tokenFile: file });
		fs.writeFileSync(file, 'se');
		later();
		expect(secrets.value(0)).to.equal('Bearer first-token');
		fs.appendFileSync(file, 'cond-token');
		later();
		expect(secrets.value(0)).to.equal('Bearer second-token');
		expect(secrets.scrubber.scrub('see')).to.equal('see');
	});

	it('forgets the oldest values past a million characters, and never a current one', () => {
		const token = (index) => `${index}-`.padEnd(16_000, 'k');
		write(token(0));
		const secrets = secretsOf({ tokenFile: file }, { extra: ['proxy-word'] });
		const scrubbed = (text) => secrets.scrubber.scrub(text) === REDACTED;
		for (let index = 1; index <= 70; index++) {
			write(token(index));
			later();
			expect(scrubbed(token(0)), `after ${index}`).to.equal(index <= 62);
		}
		expect([token(70), token(40), 'proxy-word'].map(scrubbed)).to.deep.equal([true, true, true]);
	});

	it("masks a proxy's user and password, and shows a variable or a path", () => {
		const shown = (url) => maskConfig({ proxy: { url } }).proxy.url;
		expect(shown('http://me:p@ss/word@proxy.test:3128')).to.equal('http://[masked]@proxy.test:3128');
		expect(shown('${HTTPS_PROXY}')).to.equal('${HTTPS_PROXY}');
		const credentials = [{ host, type: 'bearer', tokenFile: file }];
		expect(maskConfig({ credentials })).to.deep.equal({ credentials });
	});
});
