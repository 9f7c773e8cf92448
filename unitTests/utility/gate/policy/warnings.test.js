import { expect } from 'chai';
import { compilePolicy } from '../../../../utility/gate/policy/policy.ts';
import { policyWarnings, reachesLoopback } from '../../../../utility/gate/policy/warnings.ts';

const compile = (config) => compilePolicy(config, { operationsPorts: [9925] });

describe('policyWarnings', () => {
	it('names each entry that the rest of the policy can never admit, with the reason', () => {
		const allow = ['a.test', '169.254.169.254', 'a.test:9925', 'ads.test', 'localhost', '10.0.0.1', '10.0.0.2'];
		const policy = compile({ allow, deny: ['ads.test'], publicOnly: true, allowPrivate: ['10.0.0.2:8080'] });
		expect(policyWarnings(policy)).to.deep.equal([
			'agent.httpFetch.allow lists what the policy can never admit: 169.254.169.254 (metadata), ' +
				'a.test:9925 (operations_port), ads.test (denied), localhost (private_address), 10.0.0.1 (private_address)',
		]);
	});

	it('names the other settings that have no effect', () => {
		const credentials = [{ host: 'b.test', type: 'bearer', token: 'a-token' }];
		const policy = compile({
			allow: ['a.test'],
			allowPrivate: ['a.test'],
			methods: ['GET'],
			approve: ['PUT'],
			credentials,
		});
		expect(policyWarnings(policy).join('\n')).to.match(/b\.test \(not_allowed\)\n.*allowPrivate has no.*\n.*on PUT/);
	});

	it('names browse without GET, and a limit on stored URLs without any', () => {
		const policy = compile({ publicOnly: true, methods: ['POST'], browse: true, dataGuard: { maxStoredUrls: 5 } });
		expect(policyWarnings(policy).join('\n')).to.match(/maxStoredUrls has no effect.*\n.*browse can read no page/);
	});

	it('is silent about a policy that all applies', () => {
		expect(policyWarnings(compile({ allow: ['*.a.test', 'b.test:25'], deny: ['x.a.test'] }))).to.deep.equal([]);
	});
});

describe('reachesLoopback', () => {
	for (const [config, expected] of [
		[true, true],
		[{ allow: ['localhost:9926'] }, true],
		[{ publicOnly: true, allowPrivate: ['127.0.0.1:9926'] }, true],
		[{ allow: ['a.test'] }, false],
		[{ publicOnly: true }, false],
		[{ publicOnly: false, deny: ['127.0.0.0/8', '[::1]'] }, false],
	]) {
		it(`is ${JSON.stringify(expected)} for ${JSON.stringify(config)}`, () =>
			expect(reachesLoopback(compile(config))).to.equal(expected));
	}
});
