import { expect } from 'chai';
import { after } from '../../support/conversation.js';
import { refusal, toolWith } from '../../support/network.js';
import { redirect, reply, routes, serve, stopServers } from '../../support/servers.js';

const GUARDED = { publicOnly: false, dataGuard: { public: ['127.0.0.1'] } };
const POST = { method: 'POST', body: 'data' };

const READ = { type: 'result', confidential: true };
const afterReading = (...later) => after([READ, ...later]);
const approving = (objections, more) => ({ type: 'answer', approved: true, shown: [objections], ...more });
const inTask = (fields, conversation) => ({ ...after([], conversation), task: { maxCalls: 2, home: {}, ...fields } });

function recording(config) {
	const records = [];
	const audit = () => async (record) => void records.push(record);
	return { ...toolWith(config, { audit }), last: () => records.at(-1) };
}

describe("a call's context", () => {
	afterEach(stopServers);

	it('shows an approver exactly the request that is then sent, without the credential', async () => {
		const server = await serve();
		const credentials = [{ host: server.host, type: 'header', name: 'X-Key', value: 'the-operators-key' }];
		const { tool, call } = toolWith({ ...GUARDED, approve: ['POST'], credentials });
		const url = ` HTTP://0x7f.1:${server.port}/a/../b c?q=é#hidden`;
		const args = { method: 'post', headers: '{"X_Key":"mine","X-Other":"1"}', json: { a: 1 } };
		const { request, objections, host } = await tool.hold({ url, ...args });
		expect([objections, host]).to.deep.equal([['dataGuard', 'approve'], server.host]);

		await call(url, args, { approved: true, approvedObjections: objections });
		const [{ method, url: path, headers, body }] = server.requests;
		const { host: _host, connection: _connection, 'content-length': _length, 'x-key': key, ...rest } = headers;
		expect(request).to.deep.equal({ method, url: server.url(path), headers: rest, body });
		expect(key).to.equal('the-operators-key');
	});

	it('lifts only the objections that the approver was shown', async () => {
		const server = await serve();
		const rules = [{ host: server.host, approve: true }];
		const { call } = toolWith({ ...GUARDED, approve: ['POST'], rules });
		const all = ['dataGuard', 'untrustedInput', 'rules', 'approve'];
		const send = (approvedObjections) =>
			call(server.url(), POST, { untrusted: true, approved: true, approvedObjections });
		for (const unseen of all) {
			const reason =
				{ dataGuard: 'confidential_data', untrustedInput: 'untrusted_input' }[unseen] ?? 'approval_required';
			await refusal(send(all.filter((rule) => rule !== unseen)), reason);
		}
		await refusal(send(undefined), 'confidential_data');
		expect(server.connections).to.equal(0);
		expect((await send(all)).status).to.equal(200);
	});

	it('holds a redirect that meets an objection which was not shown', async () => {
		const server = await serve(routes({ '/': redirect('/next', 303) }));
		const { call } = toolWith({
			publicOnly: false,
			approve: ['POST'],
			rules: [
				{ host: server.host, methods: ['POST'] },
				{ host: server.host, methods: ['GET'], approve: true },
			],
		});
		const result = await call(server.url(), POST, { approved: true, approvedObjections: ['approve'] });
		expect([result.status, server.requests.length]).to.deep.equal([303, 1]);
	});

	it('keeps a side conversation to reading, and to both of its budgets', async () => {
		const server = await serve();
		const { call } = toolWith({ publicOnly: false, maxSessionCalls: 5 });
		const side = ({ calls = 0, parentCalls } = {}) => inTask({ sharedCalls: parentCalls }, { calls });
		await refusal(call(server.url(), POST, side()), 'method');
		await refusal(call(server.url(), { headers: { X_HTTP_Method: 'DELETE' } }, side()), 'method');
		await refusal(call(server.url('/?_method=DELETE'), {}, side()), 'method');
		const own = await refusal(call(server.url(), {}, side({ calls: 2 })), 'session_budget');
		const parents = await refusal(call(server.url(), {}, side({ parentCalls: 5 })), 'session_budget');
		expect([own.message, parents.message].join()).to.match(/browse\.maxCalls.*maxSessionCalls/);
		expect(server.connections).to.equal(0);
		expect((await call(server.url(), {}, side({ calls: 1, parentCalls: 4 }))).status).to.equal(200);
	});

	it('records why each request could go, under the guard only', async () => {
		const [server, partner] = [await serve(), await serve()];
		const { call, last } = recording({ publicOnly: false, dataGuard: { sendTo: [partner.host] } });
		const approved = { approved: true, approvedBy: 'ann', approvalId: 'a1' };
		const trusted = approving(undefined, { trustedHost: server.host, by: 'bob' });
		for (const [url, ctx, fields] of [
			[server.url(), after([]), { basis: 'clean' }],
			[partner.url(), afterReading(), { basis: 'send_to' }],
			[server.url(), afterReading({ type: 'prompt', urls: [server.url()] }), { basis: 'typed_url' }],
			[server.url(), afterReading({ ...READ, stored: [server.url()] }), { basis: 'stored_url' }],
			[server.url(), afterReading(trusted), { basis: 'trusted_host', trustedBy: 'bob' }],
			[
				server.url(),
				{ ...afterReading(trusted, approving(['dataGuard'])), ...approved },
				{ basis: 'approval', approval_id: 'a1' },
			],
			[server.url(), { operator: true }, { basis: 'operator' }],
		]) {
			await call(url, {}, ctx);
			expect(last()).to.include(fields);
		}
		await refusal(call(server.url(), {}, afterReading()), 'confidential_data');
		const unguarded = recording(true);
		await unguarded.call(server.url(), {}, { operator: true });
		expect([last().basis, unguarded.last().basis]).to.deep.equal([undefined, undefined]);
	});

	it("records a side conversation on its parent's authority, and by origin once that had read something", async () => {
		const server = await serve();
		const { call, last } = recording(GUARDED);
		const inherited = { parent: 'p', basis: 'approval', approvalId: 'a1', approvedBy: 'ann', confidential: true };
		await call(server.url('/row'), {}, inTask({ inherited }));
		expect(last()).to.include({ parent: 'p', basis: 'approval', approval_id: 'a1', approvedBy: 'ann' });
		expect(last().hops[0].url).to.equal(server.url(''));
	});

	it('spends the use of a stored URL, and labels a page that a kept response gave', async () => {
		const server = await serve(reply('0123456789'));
		const { call } = toolWith(GUARDED);
		const labels = [];
		const ctx = { ...afterReading({ ...READ, stored: [server.url()] }), onLabel: (label) => labels.push(label) };
		await call(server.url(), { maxChars: 4 }, ctx);
		await call(server.url(), { offset: 4 }, ctx);
		expect(ctx.spent).to.deep.equal([{ storedUrls: [server.url()] }]);
		expect(labels).to.deep.equal([{ confidential: false }, { confidential: false, kept: true }]);
	});

	it('hears of a confidential server before it answers, on a kept connection too, and of no other', async () => {
		let heard = 0;
		const server = await serve((_request, response) => response.end(String(heard > 0)));
		const ctx = inTask({ onConfidential: () => heard++ });
		const { call } = toolWith({ publicOnly: false, dataGuard: {} });
		for (const _ of [1, 2]) {
			heard = 0;
			expect((await call(server.url(), {}, ctx)).body).to.equal('true');
		}
		heard = 0;
		expect((await toolWith(GUARDED).call(server.url(), {}, ctx)).body).to.equal('false');
	});

	it('teaches browse and stored URLs where they are set, and tells a side conversation of neither', async () => {
		const { tool, call } = toolWith({
			publicOnly: false,
			browse: true,
			approve: ['PUT'],
			dataGuard: { storedUrls: ['crm.company.site'] },
		});
		const { message } = await refusal(call('http://a.test/', {}, afterReading()), 'confidential_data');
		for (const text of [message, tool.modelDef.description]) expect(text).to.match(/crm\.company\.site.*browse/);
		expect(toolWith(GUARDED).tool.modelDef.description).not.to.include('browse');
		expect(JSON.stringify(tool.sideDef)).not.to.match(/browse|approv|PUT|"(?:body|json|auth)"/);
	});
});
