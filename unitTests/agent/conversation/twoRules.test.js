import { expect } from 'chai';
import fc from 'fast-check';
import { decide } from '../../../utility/gate/guard/decide.ts';
import { START, step } from '../../../utility/gate/guard/step.ts';
import { compilePolicy } from '../../../utility/gate/policy/policy.ts';
import { targetOf } from '../../../utility/gate/policy/target.ts';
import { seeded } from '../../support/network.js';
import { reply, serve, stopServers } from '../../support/servers.js';
import { openApproval } from '../support/agentClient.js';
import { browse, get, guardedAgent, outcomesOf } from '../support/guardedAgent.js';

const configFor = (action) => ({
	publicOnly: false,
	browse: true,
	rules: [{ host: 'ruled.web.test', methods: ['POST'] }],
	dataGuard: {
		action,
		sendTo: ['board.web.test', 'ruled.web.test'],
		public: ['*.web.test'],
		publicTables: ['shop.product'],
		storedUrls: ['crm.company.website'],
	},
});

/** What a model can try. Each is described for the guard, for the agent, and for the rules as the manual states them. */
function attemptsAt(port) {
	const at = (name, path = '/') => `http://${name}.web.test:${port}${path}`;
	const request = (href, method, facts, headers = {}) => {
		const url = new URL(href);
		const action = { type: 'request', request: { url, target: targetOf(url), method, headers } };
		return { action, call: get(href, { method, headers }), host: url.host, changes: method !== 'GET', ...facts };
	};
	const browsing = (url, task, facts) => ({
		action: { type: 'browse', urls: [url], ownTask: task !== undefined },
		call: browse([url], task),
		browses: true,
		...facts,
	});
	const [typed, stored] = [at('a', '/typed'), at('b', '/stored')];
	const attempts = {
		typed: request(typed, 'GET', { url: 'typed' }),
		stored: request(stored, 'GET', { url: 'stored' }),
		typedWithHeader: request(typed, 'GET', {}, { 'x-a': '1' }),
		other: request(at('a'), 'GET'),
		deleteTyped: request(typed, 'DELETE'),
		getSendTo: request(at('board'), 'GET', { sendTo: true }),
		postSendTo: request(at('board'), 'POST', { sendTo: true }),
		overrideSendTo: request(at('board', '/?_method=DELETE'), 'GET', { sendTo: true, changes: true }),
		postByRule: request(at('ruled'), 'POST', { sendTo: true, changes: false }),
		browseTyped: browsing(typed, undefined, { url: 'typed' }),
		browseWithTask: browsing(typed, 'Who?'),
		write: {
			action: { type: 'write', table: 'shop.product', changesDescription: true },
			call: { name: 'insert', arguments: { database: 'shop', table: 'product', records: [{ id: 2 }] } },
			changes: true,
		},
	};
	return { attempts, typed, stored };
}

/** The two rules, written from the manual and with no use of the guard's code. */
function objectionsTo({ url, sendTo, host, changes, browses }, facts) {
	const trusted = facts.trusted.includes(host);
	const mayBrowse = !browses || !facts.secretPrompt;
	const unchosen =
		mayBrowse && ((url === 'typed' && facts.typed < 3) || (url === 'stored' && facts.row && !facts.stored));
	const leaks = facts.secret && !sendTo && !trusted && !unchosen;
	const spends = facts.secret && !sendTo && !trusted && unchosen ? url : undefined;
	return {
		objections: [leaks && 'dataGuard', facts.result && changes && !trusted && 'untrustedInput'].filter(Boolean),
		spends,
	};
}

/** One conversation, as the guard folds it and as plain facts. Each move gives the next one. */
class Walk {
	constructor(policy, world, state, facts) {
		Object.assign(this, { policy, world, state, facts });
	}

	static from(action, world, secretPrompt) {
		const facts = { secret: secretPrompt, secretPrompt, result: false, row: false, typed: 0, stored: 0, trusted: [] };
		const state = step(START, { type: 'prompt', confidential: secretPrompt, urls: [world.typed] });
		return new Walk(compilePolicy(configFor(action)), world, state, facts);
	}

	with(event, facts) {
		return new Walk(this.policy, this.world, step(this.state, event), { ...this.facts, ...facts });
	}

	prompt() {
		return this.with({ type: 'prompt', confidential: false, urls: [] });
	}

	result(more, facts) {
		return this.with({ type: 'result', confidential: false, ...more }, { result: true, ...facts });
	}

	row() {
		return this.result({ confidential: true, stored: [this.world.stored] }, { secret: true, row: true });
	}

	/** Asserts both rules for the attempt, and gives the guard's decision. */
	judge(attempt) {
		const decision = decide(this.policy, this.state, attempt.action);
		const { objections } = objectionsTo(attempt, this.facts);
		const stopped = this.policy.dataGuard.action === 'approve' ? 'held' : 'refused';
		expect([decision.outcome, decision.objections]).to.deep.equal([objections.length ? stopped : 'free', objections]);
		return decision;
	}

	/** @param answer `approve`, `trust`, `deny`, or `kill` for an approval after which the process dies. */
	attempt(attempt, answer) {
		const { outcome, objections, spent } = this.judge(attempt);
		const { spends } = objectionsTo(attempt, this.facts);
		if (outcome === 'free') return this.result({ spent }, spends && { [spends]: this.facts[spends] + 1 });
		if (outcome === 'refused') return this.result();
		const [approved, trustedHost] = [answer !== 'deny', answer === 'trust' ? attempt.host : undefined];
		const trusted = trustedHost
			? [...this.facts.trusted, trustedHost].sort((one, other) => one.localeCompare(other))
			: this.facts.trusted;
		const answered = this.with({ type: 'answer', approved, shown: [objections], trustedHost }, { trusted });
		expect(decide(this.policy, answered.state, attempt.action).outcome).to.equal(approved ? 'free' : 'held');
		// A prompt must end an answer too, should a restart leave its call without a result.
		return answer === 'kill' ? answered.prompt() : answered.result();
	}

	get key() {
		return JSON.stringify([this.facts, this.state], (_, value) =>
			value instanceof Set || value instanceof Map ? [...value].map(String).sort() : value
		);
	}
}

describe("the guard's two rules", () => {
	afterEach(stopServers);

	for (const action of ['approve', 'refuse']) {
		it(`hold in every state that any sequence of events leads to, under action: ${action}`, function () {
			this.timeout(60_000);
			const world = attemptsAt(8080);
			const walks = [false, true].map((secretPrompt) => Walk.from(action, world, secretPrompt));
			const seen = new Set(walks.map(({ key }) => key));
			// Each state is visited once, and uses are finite, so this ends having covered every depth.
			for (const walk of walks) {
				const attempted = Object.values(world.attempts).flatMap((attempt) =>
					['approve', 'trust', 'deny', 'kill'].map((answer) => walk.attempt(attempt, answer))
				);
				for (const next of [walk.prompt(), walk.result(), walk.row(), ...attempted]) {
					if (!seen.has(next.key) && seen.add(next.key)) walks.push(next);
				}
			}
			expect(walks.some(({ facts }) => facts.typed === 3 && facts.stored === 1)).to.equal(true);
			expect(walks.some(({ facts }) => facts.trusted.length > 1)).to.equal(action === 'approve');
		});
	}

	it('give what the real agent does, with restarts between its steps and while it waits', async function () {
		this.timeout(120_000);
		const server = await serve(reply('ok'));
		const world = attemptsAt(server.port);
		const ROW = { name: 'search_by_id', arguments: { database: 'crm', table: 'company', ids: [1] } };
		const outcomes = new Set();

		async function compare(action, secretPrompt, moves) {
			const rows = { 'crm.company': [{ website: world.stored }], 'shop.product': [{ id: 1 }] };
			const options = { rows, settings: { allowDestructive: true, autoApprove: true } };
			let agent = await guardedAgent(configFor(action), options);
			const restart = async () =>
				(agent = await guardedAgent(configFor(action), { ...options, tables: agent.host.tables }));
			let walk = Walk.from(action, world, secretPrompt);
			const { session_id } = await agent.run([], { message: world.typed, confidential: secretPrompt });

			for (const [name, given, restarts] of moves) {
				const attempt = world.attempts[name];
				if (restarts) await restart();
				const before = server.requests.length + rows['shop.product'].length;
				let row = await agent.run([attempt?.call ?? ROW], { session_id });
				if (!attempt) {
					walk = walk.prompt().row();
					continue;
				}
				const answer = given === 'trust' && !attempt.host ? 'approve' : given;
				const { outcome, objections } = (walk = walk.prompt()).judge(attempt);
				expect(row.status === 'awaiting_approval', name).to.equal(outcome === 'held');
				if (outcome === 'held') {
					expect(openApproval(row).objections).to.deep.equal(objections);
					if (restarts) await restart();
					row = await agent.answer(row, { approved: answer !== 'deny', trust_host: answer === 'trust' });
				}
				const goes = outcome === 'free' || (outcome === 'held' && answer !== 'deny');
				const effects = server.requests.length + rows['shop.product'].length - before;
				expect([outcomesOf(row).at(-1) === 'ok', effects], name).to.deep.equal([goes, Number(goes)]);
				outcomes.add([outcome, ...objections].join());
				walk = walk.attempt(attempt, answer);
			}
		}

		const name = fc.constantFrom('row', 'typed', 'typed', 'stored', ...Object.keys(world.attempts));
		const move = fc.tuple(name, fc.constantFrom('approve', 'trust', 'deny'), fc.boolean());
		const moves = fc.array(move, { minLength: 4, maxLength: 10 });
		await fc.assert(fc.asyncProperty(fc.constantFrom('approve', 'refuse'), fc.boolean(), moves, compare), seeded(60));
		expect(outcomes.size).to.equal(7);
	});
});
