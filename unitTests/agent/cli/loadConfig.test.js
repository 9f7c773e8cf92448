import { dirname } from 'node:path';
import { expect } from 'chai';
import { UsageError } from '../../../agent/cli/exit.ts';
import { loadConfig } from '../../../agent/cli/loadConfig.ts';
import { sandbox } from './helpers.js';

const CLEAN = `operationsApi:
  network:
    port: 9925
agent:
  httpFetch:
    allow:
      - localhost:9926
      - '*.example.com'
    publicOnly: false
    maxRedirects: 5
`;
const POLICY = { allow: ['localhost:9926', '*.example.com'], publicOnly: false, maxRedirects: 5 };

describe('command line: the config', () => {
	const box = sandbox();
	const load = (text, variables) => loadConfig(box.write('given.yaml', text), { HOME: box.home, ...variables });

	for (const [name, text] of Object.entries({
		CRLF: CLEAN.replaceAll('\n', '\r\n'),
		'a byte-order mark': `\ufeff${CLEAN}`,
		'double quotes': CLEAN.replaceAll("'", '"').replace('agent:', '"agent":'),
		'four-space indentation': CLEAN.replaceAll('  ', '    '),
		'an unindented list': CLEAN.replaceAll('      -', '    -'),
		'a capitalised boolean': CLEAN.replace('false', 'False'),
		'trailing spaces and no final line break': CLEAN.replaceAll('\n', ' \n').trimEnd(),
	})) {
		it(`reads the same policy from a file with ${name}`, () => {
			const { config, operationsPorts, errors, warnings } = load(text);
			expect([config.httpFetch, operationsPorts, errors, warnings]).to.eql([POLICY, [9925], [], []]);
		});
	}

	for (const { name, text, cause, line } of [
		{ name: 'an unquoted wildcard', text: CLEAN.replaceAll("'", ''), cause: "as '*.example.com'", line: 8 },
		{ name: 'a key in another case', text: CLEAN.replace('httpFetch', 'httpfetch'), cause: 'httpFetch', line: 5 },
		{ name: 'a no-break space after agent', text: CLEAN.replace('agent:', 'agent\u00a0:'), cause: 'agent', line: 4 },
		{ name: 'tabs', text: CLEAN.replaceAll('  ', '\t'), cause: 'Tabs', line: 2 },
		{ name: 'a quoted number', text: CLEAN.replace(': 5', ': "5"'), cause: 'a whole number', line: 10 },
		{ name: 'a URL for a host', text: CLEAN.replace('- localhost', '- http://localhost'), cause: 'http://', line: 7 },
		{ name: 'UTF-16', text: Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), cause: 'save it as UTF-8' },
		{ name: 'nothing in it', text: '', cause: 'mapping of settings' },
	]) {
		it(`names the cause for a file with ${name}, and admits nothing`, () => {
			const { config, errors } = load(text);
			expect(errors[0].message).to.include(cause);
			expect([errors[0].line, config.httpFetch]).to.eql([line, false]);
		});
	}

	it('warns when a no-break space hides the operations port', () => {
		for (const text of [CLEAN.replace('Api:', 'Api\u00a0:'), CLEAN.replace('port:', 'port:\u00a0')]) {
			const [warning] = load(text).warnings;
			expect(warning.message).to.include('operationsApi.network.port');
			expect(warning.line).to.equal(1);
		}
	});

	it('warns of a file without an agent block', () => {
		expect(load('http: {}').warnings[0].message).to.include('no agent block');
	});

	it('counts an operations port that a variable would set', () => {
		const { operationsPorts } = load(CLEAN, {
			OPERATIONSAPI_NETWORK_SECUREPORT: '9443',
			HARPER_SET_CONFIG: '{"operationsApi":{"network":{"port":"127.0.0.1:7000"}}}',
		});
		expect(operationsPorts).to.have.members([9925, 9443, 7000]);
	});

	it('does not fall back on the open default when there is no file', () => {
		expect(() => loadConfig(undefined, { HOME: box.home })).to.throw(UsageError, '--config');
		const variables = { HOME: box.home, AGENT_HTTPFETCH_ALLOW: '["a.test"]' };
		expect(loadConfig(undefined, variables).config.httpFetch).to.eql({ allow: ['a.test'] });
		expect(() => loadConfig(undefined, { ...variables, ROOTPATH: box.home })).to.throw(UsageError, 'ROOTPATH is');
	});

	it('says why a named file cannot be read', () => {
		expect(() => loadConfig(`${box.home}/absent.yaml`, {})).to.throw(UsageError, 'no such file');
		expect(() => loadConfig(box.home, {})).to.throw(UsageError, 'it is a folder');
	});

	it('finds the file under ROOTPATH, or else where the install noted it', () => {
		const [underRoot, noted] = ['root', 'noted'].map((folder) => box.write(`${folder}/harperdb-config.yaml`, CLEAN));
		box.write('user/.harperdb/hdb_boot_properties.file', `settings_path = ${noted}\n`);
		const HOME = `${box.home}/user`;
		expect(loadConfig(undefined, { HOME }).file.path).to.equal(noted);
		expect(loadConfig(undefined, { HOME, ROOTPATH: dirname(underRoot) }).file.path).to.equal(underRoot);
	});
});
