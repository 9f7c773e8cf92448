import { expect } from 'chai';
import fc from 'fast-check';
import { REDACTED, Scrubber } from '../../../../utility/gate/secrets/scrubber.ts';
import { seeded } from '../../../support/network.js';

const SECRET = 's3/cr+t "k_e\\y"&<é>%41?';
const base64 = (text, encoding = 'base64') => Buffer.from(text).toString(encoding);
const each = (text, spell) => Array.from(text, (character) => spell(character.codePointAt(0))).join('');

describe('Scrubber', () => {
	const scrubber = new Scrubber([SECRET]);

	for (const [name, echo] of Object.entries({
		plain: SECRET,
		'in upper case': SECRET.replace(/[a-z]/g, (letter) => letter.toUpperCase()),
		base64: base64(SECRET),
		base64url: base64(SECRET, 'base64url'),
		'percent-encoded': encodeURIComponent(SECRET),
		'percent-encoded twice': encodeURIComponent(encodeURIComponent(SECRET)),
		'as a form value': new URLSearchParams({ a: SECRET }).toString().slice(2),
		'as percent-encoded base64': encodeURIComponent(base64(SECRET)),
		'JSON-escaped': JSON.stringify(SECRET).slice(1, -1).replace('/', '\\/'),
		'JSON-escaped twice': JSON.stringify(JSON.stringify(SECRET)).slice(3, -3),
		'as \\u escapes': each(SECRET, (code) => `\\u${code.toString(16).padStart(4, '0')}`),
		'as decimal entities': each(SECRET, (code) => `&#${code};`),
		'as hex entities': each(SECRET, (code) => `&#x00${code.toString(16)};`),
		'with named entities': SECRET.replace('&', '&amp;').replace('<', '&lt;').replaceAll('"', '&quot;'),
		'markdown-escaped': SECRET.replace(/[_<\\]/g, '\\$&'),
		'as UTF-8 read as Latin-1': Buffer.from(SECRET).toString('latin1'),
		'as Latin-1 read as UTF-8': Buffer.from(SECRET, 'latin1').toString(),
	})) {
		it(`removes a secret that is echoed ${name}`, () => {
			expect(scrubber.scrub(`(${echo}) and ${echo}`)).to.equal(`(${REDACTED}) and ${REDACTED}`);
		});
	}

	it('removes a secret that holds delimiters, as parsers and servers spell them', () => {
		const secret = 'ab#cd;ef,gh\\ij=kl';
		const url = (part, value) => Object.assign(new URL('https://a.test'), { [part]: value })[part];
		for (const echo of [
			url('pathname', secret).slice(1),
			url('search', secret).slice(1),
			url('password', secret),
			new URL(`https://a.test/${secret}`).href.slice('https://a.test/'.length),
			String.raw`ab#cd\073ef\054gh\\ij=kl`,
			String.raw`ab\x23cd\x3bef\x2cgh\x5cij\x3dkl`,
			'ab&num;cd&semi;ef&comma;gh&bsol;ij&equals;kl',
		]) {
			expect(new Scrubber([secret]).scrub(`<${echo}>`), echo).to.equal(`<${REDACTED}>`);
		}
		expect(new Scrubber(['ab\\cd']).scrub(new URL('https://a.test/ab\\cd').href)).to.equal(
			`https://a.test/${REDACTED}`
		);
	});

	it('removes a secret from longer base64, at each alignment', () => {
		for (const before of ['', 'a', 'ab']) {
			const scrubbed = scrubber.scrub(base64(`${before}${SECRET} and more`));
			expect(scrubbed.replace(REDACTED, '')).to.have.length.below(20);
		}
	});

	it('removes any secret, whichever of its characters are escaped', () => {
		const spellings = [(code) => String.fromCharCode(code), (code) => `%${code.toString(16)}`, (code) => `&#${code};`];
		const letters = fc.array(fc.tuple(fc.integer({ min: 0x21, max: 0x7e }), fc.constantFrom(...spellings)), {
			minLength: 1,
		});
		const claim = (parts) => {
			const secret = String.fromCharCode(...parts.map(([code]) => code));
			const echo = parts.map(([code, spell]) => spell(code)).join('');
			expect(new Scrubber([secret]).scrub(`é${echo}é`)).to.equal(`é${REDACTED}é`);
		};
		fc.assert(fc.property(letters, claim), seeded(300));
	});

	it('removes a secret of any length, wherever it stands, and with any one character escaped', () => {
		for (let length = 1; length <= 24; length++) {
			const secret = 'Kq7Zx2Wv9Jb4Ym6Hd8Fg3Ns5'.slice(0, length);
			const sized = new Scrubber([secret]);
			for (let escaped = 0; escaped <= length; escaped++) {
				const echo = secret.replace(/./g, (unit, at) =>
					at === escaped ? `%${unit.charCodeAt(0).toString(16)}` : unit
				);
				for (let before = ''; before.length < 30; before += '.') {
					if (sized.scrub(before + echo) !== before + REDACTED) expect.fail(`it left ${before}${echo}`);
				}
			}
		}
	});

	it('leaves the start of a secret alone, so that it cannot be guessed a character at a time', () => {
		expect(scrubber.scrub(SECRET.slice(0, -1))).to.equal(SECRET.slice(0, -1));
	});

	it('removes whole a secret that spans the cut, and nothing that starts after it', () => {
		expect(scrubber.scrub(`ab${SECRET}cd`, 5)).to.equal(`ab${REDACTED}`);
		expect(scrubber.scrub(`ab${SECRET}cd`, 2)).to.equal('ab');
	});

	it('gives the same in parts of any size as at once', () => {
		const text = `a${SECRET}b${encodeURIComponent(SECRET)}${SECRET}c`;
		for (let size = 1; size < 40; size++) {
			const done = { position: 0 };
			let parts = '';
			for (let from = 0; from < text.length; from += size) parts += scrubber.scrubPart(text, from, from + size, done);
			expect(parts).to.equal(`a${REDACTED}b${REDACTED}${REDACTED}c`);
		}
	});

	it('leaves nothing of secrets that overlap or contain one another', () => {
		const overlapping = new Scrubber(['abcdef', 'defghi', 'abc', 'de']);
		expect(overlapping.scrub('1abcdefghi2')).to.equal(`1${REDACTED}2`);
	});

	it('removes the longest secret allowed, with every character escaped', () => {
		const long = Array.from({ length: 4096 }, (_, index) => index.toString(16).padStart(4, 'k')).join('');
		expect(new Scrubber([long]).scrub(each(long, (code) => `%${code.toString(16)}`))).to.equal(REDACTED);
	});

	it('finds one of a hundred secrets at the end of a 2 MB page', () => {
		const secrets = Array.from({ length: 100 }, (_, index) => base64(`${index * 7919} is the seed of this key`));
		const text = 'Some ordinary words, &amp; 50% more. '.repeat(55_000);
		expect(new Scrubber(secrets).scrub(text + secrets[57]) === text + REDACTED).to.equal(true);
	});
});
