import { expect } from 'chai';
import { serveThreeCalls } from '../../../examples/threeCalls.ts';
import { resultsOf } from './agentClient.js';
import { fetchOf, script } from './scriptedModel.js';

const TOOLS_WITHOUT_FETCH = 9;

/**
 * What a policy must mean for the model, in a real Harper or in process. `world` has `client`, `model`, `bootLine` and
 * `logWith`, and gains `calls`.
 */
export function policyChecks(world) {
	let calls;
	before(async () => (calls = world.calls = await serveThreeCalls()));
	after(() => calls.close());

	async function threeCalls() {
		const hitsBefore = calls.refused.requests;
		const connectionsBefore = calls.refused.connections;
		const row = await world.client.converse(script(calls.urls.map((url) => fetchOf(url))));
		expect(row.status).to.equal('completed');
		const outcomes = resultsOf(row).map(({ result, code, error }) => result?.status ?? code ?? error);
		const hits = calls.refused.requests - hitsBefore;
		if (hits === 0) expect(calls.refused.connections).to.equal(connectionsBefore);
		return { outcomes, hits, request: world.model.received.at(-1) };
	}

	async function expectOpen() {
		expect(await world.bootLine()).to.include(`${TOOLS_WITHOUT_FETCH + 2} tools (http_fetch: enabled)`);
		expect(await threeCalls()).to.deep.include({ outcomes: [200, 200, 200], hits: 2 });
	}

	async function expectList(source, list = calls.allowed.host) {
		expect(await world.bootLine()).to.include(`(http_fetch: allow-list ${list}), policy set by ${source}`);
		const { outcomes, hits, request } = await threeCalls();
		expect({ outcomes, hits }).to.deep.equal({ outcomes: [200, 'url_forbidden', 'url_forbidden'], hits: 0 });
		expect(request.tools[0].function.description).to.include(calls.allowed.host);
	}

	async function expectOff(source) {
		expect(await world.bootLine()).to.include(
			`${TOOLS_WITHOUT_FETCH} tools (http_fetch: disabled), policy set by ${source}`
		);
		const { outcomes, hits, request } = await threeCalls();
		expect({ outcomes, hits }).to.deep.equal({ outcomes: Array(3).fill('unknown_tool'), hits: 0 });
		expect(JSON.stringify([request.tools, request.messages[0]])).not.to.match(/fetch/i);
		expect((await world.client.attempt('agent_http_fetch', { url: calls.urls[0] })).status).to.equal(409);
	}

	async function expectErrorThenOff(error) {
		const log = await world.logWith('Agent initialized');
		expect(log.slice(0, log.indexOf('Agent initialized'))).to.match(error);
		await expectOff('a malformed setting');
	}

	return { expectOpen, expectList, expectOff, expectErrorThenOff };
}
