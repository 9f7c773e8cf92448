import { expect } from 'chai';
import { compileProxy, proxyFor } from '../../../../utility/gate/policy/proxy.ts';
import { resolveHttpFetchConfig } from '../../../../utility/gate/policy/resolveConfig.ts';
import { targetOf } from '../../../../utility/gate/policy/target.ts';
import { toolWith } from '../../../support/network.js';
import { serveProxy } from '../../../support/proxy.js';
import { serve, stopServers } from '../../../support/servers.js';

const USUAL = 'localhost,.corp.example,10.0.0.0/8';

/** Those of the hosts that go direct. */
function direct(bypass, hosts, variables = { NO_PROXY: USUAL }) {
	const config = resolveHttpFetchConfig({ publicOnly: false, proxy: { url: 'http://p.test', bypass } }, { variables });
	const proxy = compileProxy(config.proxy, variables);
	return hosts.filter((host) => !proxyFor({ proxy }, targetOf(new URL(`https://${host}`))));
}

describe('proxy.bypass', () => {
	afterEach(stopServers);

	for (const bypass of [
		USUAL,
		[USUAL],
		USUAL.split(','),
		'${NO_PROXY}',
		['${NO_PROXY}'],
		` ${USUAL.replaceAll(',', ' , ')},`,
	]) {
		it(`takes ${JSON.stringify(bypass)}`, () => {
			const inside = ['localhost:8080', 'corp.example', 'a.b.CORP.example.', '10.1.2.3'];
			const outside = ['notcorp.example', 'corp.example.test', '11.0.0.1', '10.test', '[2002:a01:203::]'];
			expect(direct(bypass, [...inside, ...outside])).to.deep.equal(inside);
		});
	}

	it('takes ports, IPv6 without brackets, and a star', () => {
		const inside = ['a.test:8443', 'x.b.test:81', '[::1]', '[fd00::5]', 'x.c.test'];
		const hosts = [...inside, 'a.test', 'x.b.test', '[::2]', 'c.test'];
		expect(direct('a.test:8443 .b.test:81,::1,fd00::/8,*.c.test', hosts)).to.deep.equal(inside);
		expect(direct('*', hosts)).to.deep.equal(hosts);
	});

	it('lets a name cover its subdomains in text, and not as an entry of a list', () => {
		expect(direct('a.test', ['a.test', 'x.a.test'])).to.deep.equal(['a.test', 'x.a.test']);
		expect(direct(['a.test'], ['a.test', 'x.a.test'])).to.deep.equal(['a.test']);
	});

	it('takes an empty variable for no host, and names one that is not set, or a bad entry', () => {
		expect(direct('${NO_PROXY}', ['a.test'], { NO_PROXY: '' })).to.deep.equal([]);
		expect(() => direct('${NO_PROXY}', [], {})).to.throw('proxy.bypass names the variable NO_PROXY');
		expect(() => direct('a.test,10.*', [])).to.throw('proxy.bypass: "10.*" has a *');
		expect(() => direct('a.test,10.0.0.0/33', [])).to.throw('"10.0.0.0/33" is not an address range');
	});

	it('sends direct what it names, and the rest through the proxy', async () => {
		const [proxy, server] = [await serveProxy(), await serve()];
		const { call } = toolWith({ publicOnly: false, proxy: { url: proxy.url(''), bypass: '.a.test,127.0.0.0/8' } });
		await call(server.at('x.a.test'));
		await call(server.url());
		expect(proxy.connections).to.equal(0);
		await call(server.at('b.test'));
		expect([proxy.connections, server.requests.length]).to.deep.equal([1, 3]);
	});
});
