import { expect } from 'chai';
import { isOutage } from '../../../agent/model/modelError.ts';
import { announceModel, modelsOf } from '../../../agent/model/models.ts';
import { completion, startScriptedModel } from '../support/scriptedModel.js';

const CONFIG = { settings: { model: 'default' }, block: {}, problems: [] };
const refusal = (status, message = 'no', fields) => ({ status, raw: { error: { message, ...fields } } });

describe('model entries', () => {
	let first, second, waits;
	before(async () => ([first, second] = await Promise.all([startScriptedModel(), startScriptedModel()])));
	after(() => Promise.all([first.close(), second.close()]));
	beforeEach(() => {
		waits = [];
		for (const server of [first, second]) Object.assign(server, { received: [], decide: () => 'Hi' });
	});

	const inputsOf = (entry, backup) => ({
		root: {
			models: { generative: { default: { ...first.settings, ...entry }, backup: { ...second.settings, ...backup } } },
		},
	});
	const modelOf = (...entries) => modelsOf(inputsOf(...entries), CONFIG)('default');
	const ask = (model, more) =>
		model
			.reply({
				system: 's',
				messages: [{ role: 'user', content: 'Hi' }],
				tools: [],
				maxTokens: 99,
				signal: new AbortController().signal,
				onWait: (wait) => waits.push(wait),
				...more,
			})
			.catch((error) => error);

	describe('codes', () => {
		for (const [code, outage, ...turns] of [
			['model_unavailable', true, refusal(500), refusal(408)],
			['model_busy', true, refusal(429), refusal(529), { raw: { error: { code: 429, message: 'slow down' } } }],
			['model_spending_cap', true, refusal(402), refusal(429, 'no', { code: 'insufficient_quota' })],
			['model_misconfigured', true, refusal(401), refusal(404), { type: 'text/html', raw: '<html>' }],
			['model_refused', false, refusal(400), refusal(422)],
			['model_content_filter', false, refusal(400, 'no', { code: 'content_filter' })],
			['model_content_filter', false, { raw: { choices: [{ finish_reason: 'content_filter: PROHIBITED_CONTENT' }] } }],
			['model_reply_cut_off', false, { raw: completion({ content: 'a' }, 'length') }],
			['model_reply_unusable', false, { raw: completion({ content: '' }) }],
		]) {
			it(`gives ${code}`, async () => {
				expect(isOutage(code)).to.equal(outage);
				for (const turn of turns) {
					first.decide = () => turn;
					const result = await ask(modelOf(), { maxRetries: 0 });
					expect(result.code ?? result.faultCode, JSON.stringify(turn)).to.equal(code);
				}
			});
		}

		it('calls a missing entry misconfigured', () => {
			expect(() => modelsOf({ root: {} }, CONFIG)('default'))
				.to.throw()
				.with.property('code', 'model_misconfigured');
		});

		it("gives the title of a gateway's page, and none of its markup", async () => {
			const raw = '<!DOCTYPE html>\n<html><head><title>Bad Gateway</title><style>p{}</style></head></html>';
			first.decide = () => ({ status: 502, type: 'text/html', raw });
			expect((await ask(modelOf())).message)
				.to.include('Bad Gateway')
				.and.not.match(/[<{]/);
		});
	});

	it('tells what a call waits for, and when the wait is over', async () => {
		const turns = [refusal(429), refusal(502)];
		first.decide = () => turns.shift() ?? 'Hi';
		const start = Date.now();
		await ask(modelOf());
		expect(waits.map((wait) => wait && `${wait.reason} ${wait.status}`)).to.deep.equal([
			'rate_limit 429',
			undefined,
			'retry 502',
			undefined,
		]);
		expect(waits[0].until).to.be.within(start + 1, Date.now() + 10);
	});

	describe('pricing', () => {
		const pricing = { inputPerMtok: 3, outputPerMtok: 15 };

		it('prices cached tokens apart only where it has a rate for them', async () => {
			const usage = { prompt_tokens: 1e6, completion_tokens: 2e5, prompt_tokens_details: { cached_tokens: 5e5 } };
			first.decide = () => ({ raw: { ...completion({ content: 'Hi' }), usage } });
			const costAt = async (rates) => (await ask(modelOf({ pricing: rates }))).usage.costUsd;
			expect(await costAt(pricing)).to.equal(6);
			expect(await costAt({ ...pricing, cachedInputPerMtok: 1 })).to.equal(5);
			expect((await ask(modelOf())).usage).to.not.have.property('costUsd');
		});

		it('estimates a reply that the server did not count', async () => {
			for (const counts of [undefined, { prompt_tokens: 0, completion_tokens: 0 }]) {
				first.decide = () => ({ raw: { ...completion({ content: 'word '.repeat(800) }), usage: counts } });
				const { usage } = await ask(modelOf({ pricing }));
				expect(usage.estimated).to.equal(true);
				expect(usage.costUsd).to.be.closeTo(0.015, 0.001);
			}
		});

		it('is missed at boot when there is a cap on cost', () => {
			const warnings = [];
			const config = { ...CONFIG, settings: { model: 'default', maxCostUsd: 1 } };
			const log = { warn: (line) => warnings.push(line), notify() {} };
			for (const backup of [{ pricing }, {}])
				announceModel(log, inputsOf({ pricing, fallback: ['backup'] }, backup), config);
			expect(warnings).to.have.length(1);
			expect(warnings[0]).to.include('models.generative.backup');
		});

		it('counts a model as priced only with its fallbacks', () => {
			const entry = { pricing, fallback: ['backup'] };
			const models = [modelOf(), modelOf({ pricing }), modelOf(entry), modelOf(entry, { pricing })];
			expect(models.map(({ priced }) => priced)).to.deep.equal([false, true, false, true]);
		});
	});

	describe('fallback', () => {
		const fallback = ['backup'];

		it('answers in an outage, at its own price, and is then asked first for a while', async () => {
			first.decide = () => ({ ...refusal(429), headers: { 'retry-after-ms': '20000' } });
			const model = modelOf({ fallback }, { pricing: { inputPerMtok: 1e6, outputPerMtok: 0 } });
			expect(await ask(model)).to.nested.include({ content: 'Hi', model: 'backup', 'usage.costUsd': 11 });
			expect(waits).to.deep.equal([{ reason: 'fallback', model: 'backup', cause: 'model_busy' }]);
			expect(await ask(model)).to.include({ model: 'backup' });
			expect(first.received).to.have.length(1);
		});

		it('is not asked while the entry answers, or refuses one request', async () => {
			expect(await ask(modelOf({ fallback }))).to.not.have.property('model');
			first.decide = () => refusal(400);
			expect((await ask(modelOf({ fallback }))).code).to.equal('model_refused');
			expect(second.received).to.deep.equal([]);
		});

		it('asks each entry once where they name each other, and reports both', async () => {
			first.decide = () => refusal(401, 'first fault');
			second.decide = () => refusal(402, 'second fault');
			const error = await ask(modelOf({ fallback: ['default', 'backup', 'backup'] }, { fallback: ['default'] }));
			expect(error.code).to.equal('model_misconfigured');
			expect(error.message).to.match(/first fault.*second fault/);
			expect(error.summary).to.not.include('fault');
			expect([first.received.length, second.received.length]).to.deep.equal([1, 1]);
		});

		it('waits out a rate limit when the fallback is down too', async () => {
			first.decide = () => (first.received.length < 6 ? refusal(429) : 'Hi');
			second.decide = () => refusal(401);
			expect(await ask(modelOf({ fallback }))).to.include({ content: 'Hi' });
		});

		it('names every server at boot, and leaves out an entry that is missing', async () => {
			const lines = [];
			const log = { warn: (line) => lines.push(`warn ${line}`), notify: (line) => lines.push(line) };
			announceModel(log, inputsOf({ fallback: ['absent', 'backup'] }), CONFIG);
			expect(lines[0]).to.match(/^warn .*absent/);
			expect(lines[1]).to.include(first.url).and.include(second.url);
			expect(await ask(modelOf({ fallback: ['absent'] }))).to.include({ content: 'Hi' });
		});
	});
});
