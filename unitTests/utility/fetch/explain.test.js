import { expect } from 'chai';
import fc from 'fast-check';
import { explainHttpFetch } from '../../../utility/fetch/explain.ts';
import { failure, rejection, seeded, toolWith } from '../../support/network.js';
import { serve, stopServers } from '../../support/servers.js';

const resolve = async () => ['127.0.0.1'];

describe('explainHttpFetch', () => {
	afterEach(stopServers);

	it('gives the matching rule and the addresses, without connecting', async () => {
		const server = await serve();
		const explanation = await explainHttpFetch({ allow: ['*.test'] }, new URL(server.at('a.test')), { resolve });
		expect(explanation).to.deep.equal({ allowed: true, rule: '*.test', addresses: ['127.0.0.1'] });
		await toolWith().call(server.url());
		expect(server.connections).to.equal(1);
	});

	for (const [config, options, expected] of [
		[false, {}, { reason: 'disabled' }],
		[{ allow: ['b.test'] }, {}, { reason: 'not_allowed', rule: 'allow' }],
		[
			{ allow: ['a.test'], deny: ['127.0.0.0/8'] },
			{},
			{ reason: 'denied', rule: '127.0.0.0/8', addresses: ['127.0.0.1'] },
		],
		[{ allow: ['a.test'], approve: ['PUT'] }, { method: 'put' }, { reason: 'approval_required', rule: 'approve' }],
		[true, { operationsPorts: [9925] }, { reason: 'operations_port' }],
		[true, { method: 'TRACE' }, { reason: 'validation_error' }],
		[true, { resolve: async () => [] }, { reason: 'url_unresolvable' }],
		[{ allow: ['a.test'], timeoutMs: 20 }, { resolve: () => new Promise(() => {}) }, { reason: 'fetch_timeout' }],
	]) {
		it(`explains ${expected.reason}`, async () => {
			const explanation = await explainHttpFetch(config, 'http://a.test:9925/', { resolve, ...options });
			expect(explanation).to.deep.include({ allowed: false, ...expected });
		});
	}

	it('rejects for a malformed policy', async () => {
		const { message } = await rejection(explainHttpFetch('nope', 'http://a.test/', { resolve }));
		expect(message).to.include('got "nope"');
	});

	it('agrees with the tool on the verdict, the message and the addresses', async () => {
		const addresses = ['8.8.8.8', '10.0.0.1', '127.0.0.1', '169.254.169.254'];
		const hosts = ['a.test', 'x.a.test', 'localhost', '[::ffff:10.0.0.1]', ...addresses];
		const some = (...items) => fc.subarray(items, { minLength: 1 });
		const few = (...items) => fc.subarray(items, { maxLength: 1 });
		const config = fc.record(
			{
				publicOnly: fc.boolean(),
				allow: some(...hosts, '*.a.test', 'a.test:25'),
				allowPrivate: few(...hosts),
				deny: few('a.test', '10.0.0.0/8'),
				methods: some('GET', 'POST'),
				approve: few('POST'),
				credentials: few({ host: 'localhost', type: 'bearer', token: 'a-token' }),
			},
			{ requiredKeys: ['publicOnly'] }
		);
		const url = fc
			.tuple(
				fc.constantFrom('http', 'https'),
				fc.constantFrom(...hosts),
				fc.constantFrom('', '', ':81', ':25', ':9925')
			)
			.map(([scheme, host, port]) => `${scheme}://${host}${port}/`);
		const outcomes = new Set();
		const claim = async (config, url, method, answers) => {
			const names = { 'a.test': answers, 'x.a.test': answers, localhost: answers };
			const { tool, call, dials } = toolWith(config, { names, operationsPorts: [9925] });
			const explanation = await tool.explain(url, method);
			expect(dials).to.deep.equal([]);
			// The connector only records, so an admitted call fails too.
			const { code, reason, message } = await failure(call(url, { method }));
			const dialled = dials.map((dial) => dial.addresses);
			if (explanation.allowed) expect([code, dialled]).to.deep.equal(['fetch_failed', [explanation.addresses]]);
			else expect([reason, message, dialled]).to.deep.equal([explanation.reason, explanation.message, []]);
			outcomes.add(explanation.reason);
		};
		const answers = fc.subarray(addresses, { minLength: 1, maxLength: 2 });
		await fc.assert(fc.asyncProperty(config, url, fc.constantFrom('GET', 'POST'), answers, claim), seeded(600));
		expect([...outcomes]).to.include.members([undefined, 'denied', 'private_address', 'approval_required']);
	});
});
