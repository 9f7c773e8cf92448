import { join } from 'node:path';
import { expect } from 'chai';
import { findEndpoint } from '../../../agent/cli/endpoint.ts';
import { UsageError } from '../../../agent/cli/exit.ts';
import { sandbox } from './helpers.js';

const CREDENTIALS = { CLI_TARGET_USERNAME: 'admin', CLI_TARGET_PASSWORD: 'hunter2' };

describe('command line: finding Harper', () => {
	const box = sandbox();
	const inConfig = (content) => findEndpoint({ config: box.write('config.yaml', content) }, CREDENTIALS);
	const withSocket = (domainSocket, rootPath) => inConfig({ rootPath, operationsApi: { network: { domainSocket } } });

	it('takes the socket from the config, relative to rootPath, and gives it no credentials', () => {
		expect(withSocket('/run/ops', '/hdb'))
			.to.include({ socketPath: '/run/ops' })
			.and.not.have.property('authorization');
		expect(withSocket('ops', '/hdb').socketPath).to.equal('/hdb/ops');
		expect(withSocket('ops').socketPath).to.equal(join(box.home, 'ops'));
	});

	it('says why it has no socket', () => {
		expect(() => withSocket(false)).to.throw(UsageError, 'has no operationsApi.network.domainSocket');
		expect(() => inConfig('a:\n\tb: 1')).to.throw(UsageError, 'not valid YAML');
		expect(() => findEndpoint({}, { HOME: box.home })).to.throw(UsageError, '--url');
	});

	it('gives credentials to https and to loopback', () => {
		for (const url of ['https://harper.test', 'http://localhost:9925', 'http://127.0.0.2', 'http://[::1]']) {
			expect(findEndpoint({ url }, CREDENTIALS).authorization, url).to.equal(`Basic ${btoa('admin:hunter2')}`);
		}
	});

	it('keeps credentials from plain http anywhere else', () => {
		for (const host of ['harper.test', '192.0.2.1', 'localhost.test', 'a.localhost', 'localhost.', '127.0.0.1.test']) {
			expect(() => findEndpoint({ url: `http://${host}` }, CREDENTIALS), host).to.throw(UsageError, 'use https');
		}
	});

	it('refuses half of the credentials, and a URL that holds them or is not http', () => {
		const url = 'https://harper.test';
		expect(() => findEndpoint({ url }, { CLI_TARGET_USERNAME: 'admin' })).to.throw(UsageError, 'set both');
		expect(() => findEndpoint({ url: 'https://a:b@harper.test' }, {})).to.throw(UsageError, 'takes no user name');
		for (const bad of ['localhost:9925', 'ftp://harper.test']) {
			expect(() => findEndpoint({ url: bad }, {})).to.throw(UsageError, 'http(s) URL');
		}
	});
});
