import { expect } from 'chai';
import { refusal, toolWith } from '../../support/network.js';
import { redirect, routes, serve, stopServers } from '../../support/servers.js';

const signedIn = (host) => ({ host, type: 'bearer', token: 'a-long-token', insecureHttp: true });
const TRIAL = {
	reportOnly: true,
	publicOnly: false,
	allow: ['a.test'],
	rules: [{ host: 'a.test', paths: ['/open', '/away'] }],
	credentials: [signedIn('a.test'), signedIn('b.test')],
};

function audited(config, options) {
	const records = [];
	return { ...toolWith(config, { ...options, audit: () => async (record) => void records.push(record) }), records };
}

describe('reportOnly', () => {
	afterEach(stopServers);

	it('sends what allow or a rule would refuse, without a credential, and records that', async () => {
		const server = await serve(routes({ '/away': (...args) => redirect(server.at('b.test'))(...args) }));
		const { call, records, tool } = audited(TRIAL);
		const waived = [];
		for (const path of ['/open', '/closed', '/away']) {
			await call(server.at('a.test', path));
			waived.push([records.at(-1).wouldRefuse, records.at(-1).hops.map((hop) => hop.waived)]);
		}
		expect(waived).to.deep.equal([
			[undefined, [undefined]],
			[{ reason: 'no_matching_rule', rule: 'rules' }, ['no_matching_rule']],
			[{ reason: 'not_allowed', rule: 'allow' }, [undefined, 'not_allowed']],
		]);
		expect(server.requests.map(({ headers }) => 'authorization' in headers)).to.deep.equal([true, false, true, false]);
		expect(await tool.explain(server.at('b.test'))).to.deep.include({ allowed: true, wouldRefuse: waived[2][0] });
	});

	it('waives the data guard, without a wait, and still keeps paths out of the record', async () => {
		const server = await serve();
		const { call, records, tool } = audited({ ...TRIAL, dataGuard: {} });
		const url = server.at('a.test', '/open');
		expect(await tool.approvalReason({ url }, {})).to.equal(undefined);
		await call(url);
		expect(records.at(-1)).to.deep.include({
			wouldRefuse: { reason: 'confidential_data', rule: 'dataGuard' },
			confidential: true,
		});
	});

	it('waives nothing else', async () => {
		const server = await serve();
		const names = { 'meta.test': ['169.254.169.254'] };
		for (const [more, host, reason, args] of [
			[{ deny: ['c.test'] }, 'c.test', 'denied'],
			[{ publicOnly: true }, 'c.test', 'private_address'],
			[{}, 'meta.test', 'metadata'],
			[{ methods: ['GET'] }, 'c.test', 'method', { method: 'PUT' }],
			[{ approve: ['PUT'] }, 'c.test', 'approval_required', { method: 'PUT' }],
			[{ rules: [{ host: 'c.test', approve: true }] }, 'c.test', 'approval_required'],
		]) {
			const { call, dials } = toolWith({ ...TRIAL, ...more }, { names });
			await refusal(call(server.at(host), args), reason);
			expect(dials).to.deep.equal([]);
		}
	});
});
