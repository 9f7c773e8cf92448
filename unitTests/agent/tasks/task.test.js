import { expect } from 'chai';
import { compileSchema } from '../../../utility/config/answerSchema.ts';
import { redirect, reply, routes, serve, stopServers } from '../../support/servers.js';
import { soon } from '../support/agentWorld.js';
import { asking, get, guardedAgent, READ } from '../support/guardedAgent.js';

const HTML = { 'content-type': 'text/html' };
const TRIAGE = {
	type: 'object',
	properties: { category: { enum: ['billing', 'outage'] }, urgency: { type: 'integer', maximum: 5 } },
	required: ['category', 'urgency'],
	additionalProperties: false,
};
const FACTS = {
	type: 'object',
	properties: { founded: { type: 'integer' }, city: { type: 'string' } },
	required: ['founded', 'city'],
};
const GOOD = { category: 'billing', urgency: 2 };
const answer = (value, sources) => ({ name: 'answer', arguments: { value, sources } });

describe('a task', () => {
	let server, web, agent, seen;
	const paths = () => server.requests.map(({ url }) => url);
	beforeEach(async () => {
		const article = Array.from(
			{ length: 400 },
			(_, index) => `<p>Paragraph ${index} of a long story, told at length.</p>`
		);
		server = await serve(
			routes({
				'/': reply(
					'<nav><a href="/about">About</a></nav><main><p>Founded in <b>1987</b>.</p></main><footer>Oslo</footer>',
					HTML
				),
				'/about': reply('<p>Our head office is in Bergen.</p>', HTML),
				'/long': reply(`<nav><a href="/about">About</a></nav><main>${article.join('')}</main>`, HTML),
				'/data': reply('{"a":1}', { 'content-type': 'application/json' }),
				'/gone': (_, response) => response.writeHead(404).end(),
				'/founded-in-1850': ({ url }, response) => response.writeHead(404, HTML).end(`<p>Cannot GET ${url}</p>`),
				'/moved': redirect('/about'),
				'/marked': reply('<meta itemprop="foundingDate" content="1987"><p>Hello.</p>', HTML),
				'/hang': () => {},
			})
		);
		web = (path, name = 'a') => server.at(`${name}.web.test`, path);
	});
	afterEach(stopServers);

	/** The model gives these turns, and then repeats the last. */
	async function attempt(fields, turns, policy = asking(), settings) {
		seen = [];
		const side = (request) => turns[Math.min(seen.push(request), turns.length) - 1];
		agent = await guardedAgent(policy, { side, settings });
		return agent.client.attempt('agent_task', { instructions: 'Sort it.', schema: TRIAGE, ...fields });
	}
	const codeOf = async (...given) => (await attempt(...given)).body.code;

	it('answers a value of its schema, has no tool but that, and is stored as a side conversation', async () => {
		const { body } = await attempt({ input: { subject: 'Invoice' }, publicInput: 'Acme' }, [
			[READ, get(web('/'))],
			answer(GOOD),
		]);
		expect(body).to.deep.include({ value: GOOD, sources: [], usage: { promptTokens: 18, completionTokens: 2 } });
		expect(seen[0]).to.deep.include({ task: 'Sort it.', input: { subject: 'Invoice' }, publicInput: 'Acme' });
		expect([seen[0].tools.map(({ name }) => name), seen[1].results.map(({ error }) => error)]).to.deep.equal([
			['answer'],
			Array(2).fill('unknown_tool'),
		]);

		const { session_id } = body;
		expect(await agent.client.session(session_id)).to.include({ status: 'completed' });
		expect((await agent.client.call('list_agent_sessions')).sessions).to.deep.equal([]);
		expect((await agent.client.attempt('agent_prompt', { session_id, message: 'Go on.' })).status).to.equal(409);
		expect((await agent.client.call('get_agent_usage', { groupBy: 'user' })).groups[0]).to.include({
			promptTokens: 18,
		});
	});

	it('sends a value that fails its schema back with the reason, twice at most', async () => {
		const bad = answer({ category: 'VIP', urgency: 99 });
		expect((await attempt({}, [bad, 'In text.', answer(GOOD)])).body.value).to.deep.equal(GOOD);
		expect(seen[1].results[0].error).to.match(/category.*billing.*urgency/);
		const { status, body } = await attempt({}, [bad]);
		expect([status, body.code, seen.length, body.usage.promptTokens]).to.deep.equal([422, 'invalid_answer', 3, 27]);
		expect(await codeOf({}, [[bad, bad, bad, answer(GOOD)]])).to.equal('invalid_answer');
		expect(await codeOf({}, [READ])).to.equal('no_answer');
	});

	it('keeps the first answer that fits, and without a url takes neither null for a field nor no value', async () => {
		const { body } = await attempt({ input: 'a' }, [[answer(GOOD), answer({ ...GOOD, urgency: 5 })]]);
		expect(body.value).to.deep.equal(GOOD);
		expect(seen[0].messages.find(({ kind }) => kind === 'input').confidential).to.equal(true);
		expect(await codeOf({}, [answer({ ...GOOD, urgency: null })])).to.equal('invalid_answer');
		expect(await codeOf({ schema: {} }, [answer(undefined)])).to.equal('invalid_answer');
	});

	it('takes no number that has lost digits on its way', async () => {
		const schema = { type: 'object', properties: { parcels: { type: 'array', items: { type: 'number' } } } };
		const parcels = (json) => [answer({ parcels: JSON.parse(json) })];
		expect(await codeOf({ schema }, parcels('[1, 9400111899223344556677]'))).to.equal('invalid_answer');
		expect(await codeOf({ schema: {} }, parcels('[9007199254740993]'))).to.equal('invalid_answer');
		expect(await codeOf({ schema }, parcels('[9007199254740991, 6.022e23, 0.30000000000000004]'))).to.equal(undefined);
	});

	it('takes a field for absent though every object inherits its name', async () => {
		const optional = { properties: { constructor: { type: 'string' } } };
		expect(await codeOf({ schema: optional }, [answer({})])).to.equal(undefined);
		expect(await codeOf({ schema: { required: ['constructor'] } }, [answer({})])).to.equal('invalid_answer');
	});

	it('shows the model a schema whose references lead where they did', async () => {
		const properties = {
			name: { $ref: '#/$defs/name' },
			alias: { $ref: '#/properties/name' },
			parts: { type: 'array', items: { $ref: '#' } },
		};
		const schema = { type: 'object', properties, required: ['name'], $defs: { name: { type: 'string' } } };
		const value = { name: 'a', alias: 'b', parts: [{ name: 'c' }] };
		expect((await attempt({ schema }, [answer(value)])).body.value).to.deep.equal(value);
		const check = compileSchema(seen[0].tools[0].parameters);
		const values = [value, { ...value, alias: 1 }, { ...value, parts: [{ value }] }];
		expect(values.map((each) => !check({ value: each }))).to.deep.equal([true, false, false]);
	});

	describe('with a url', () => {
		const facts = (fields, turns, ...rest) => attempt({ schema: FACTS, url: web('/'), ...fields }, turns, ...rest);
		const founded = () => ({ field: 'founded', url: web('/'), quote: 'founded in 1987' });

		it('has its whole page at the first turn, and takes null for what was not found', async () => {
			const { body } = await facts({}, [answer({ founded: 1987, city: null }, [founded()])]);
			expect([body.value, body.sources, seen.length, paths()]).to.deep.equal([
				{ founded: 1987, city: null },
				[founded()],
				1,
				['/'],
			]);
			expect(seen[0].results[0].result.body).to.include(web('/about')).and.include('Oslo');
		});

		it('shows the navigation of a page that is too long to give whole', async () => {
			await facts({ url: web('/long') }, [answer({ founded: null, city: null })]);
			expect(seen[0].results[0].result.navigation).to.deep.equal([{ text: 'About', href: web('/about') }]);
			expect(paths()).to.deep.equal(['/long']);
		});

		it('follows a link, and cites it', async () => {
			const sources = [founded(), { field: 'city', url: web('/about'), quote: 'is in Bergen' }];
			const { body } = await facts({}, [get(web('/about')), answer({ founded: 1987, city: 'Bergen' }, sources)]);
			expect(body.sources).to.deep.equal(sources);
		});

		it('cites a page by the URL that it asked for or the one that answered, and by its markup too', async () => {
			for (const [start, cited, quote] of [
				['/moved', '/moved', 'Bergen'],
				['/moved', '/about', 'Bergen'],
				['/marked', '/marked', 'content="1987"'],
			]) {
				const sources = [{ field: 'city', url: web(cited), quote }];
				const { body } = await facts({ url: web(start) }, [answer({ founded: null, city: 'a' }, sources)]);
				expect(body.sources).to.deep.equal(sources);
			}
		});

		it('drops the source of a field that is null, which is not checked, and takes 200 sources at most', async () => {
			const value = { founded: 1987, city: null };
			const invented = { field: 'city', url: web('/never'), quote: 'Rome' };
			expect((await facts({}, [answer(value, [founded(), invented])])).body.sources).to.deep.equal([founded()]);
			expect((await facts({}, [answer(value, Array(201).fill(founded()))])).body.code).to.equal('invalid_answer');
		});

		it('needs a source for a value that is no object, unless it is null', async () => {
			const schema = { type: 'integer' };
			const codes = [];
			for (const turn of [answer(1987), answer(1987, [founded()]), answer(null)]) {
				codes.push((await facts({ schema }, [turn])).body.code);
			}
			expect(codes).to.deep.equal(['invalid_answer', undefined, undefined]);
		});

		it('takes null for a field, and for nothing above or below one', async () => {
			const schema = { type: 'object', properties: { founded: { type: 'array', items: { type: 'integer' } } } };
			for (const value of [null, { founded: [null] }, { founded: 'long ago' }]) {
				expect((await facts({ schema }, [answer(value, [founded()])])).body.code).to.equal('invalid_answer');
			}
		});

		it('sends nothing on from a first page that is confidential', async () => {
			const turns = [get(web('/about')), answer({ founded: null, city: null })];
			await facts({ url: server.at('inside.test') }, turns);
			expect([seen[1].results.map(({ ok }) => ok), paths()]).to.deep.equal([[true, false], ['/']]);
		});

		it("gives a source's URL as it was fetched, so that a link to it carries nothing of the input", async () => {
			const url = web('/078/..#078').replace('//', '//078@');
			const { body } = await facts({ input: '078' }, [answer({ founded: 1987, city: null }, [{ ...founded(), url }])]);
			expect(body.sources).to.deep.equal([founded()]);
		});

		it('can cite its first page after others have pushed that out of the cache', async () => {
			agent = await guardedAgent(asking(), {
				side({ results: [page] }) {
					agent.tool.responses.forget(page.result.ref);
					return answer({ founded: 1987, city: null }, [founded()]);
				},
			});
			const { body } = await agent.client.attempt('agent_task', { instructions: 'A', schema: FACTS, url: web('/') });
			expect(body.sources).to.deep.equal([founded()]);
		});

		for (const [what, source, first] of [
			['no source', () => undefined],
			['a quote that is not on the page', () => ({ url: web('/'), quote: 'founded in 1850' })],
			['a source of another field alone', () => ({ ...founded(), field: 'city' })],
			['a source without a quote', () => ({ url: web('/') })],
			['a quote that is too long', () => ({ ...founded(), quote: `founded${' '.repeat(500)}in 1987` })],
			['a quote without a word', () => ({ url: web('/'), quote: ' ' })],
			['a quote whose only letter is invisible', () => ({ url: web('/'), quote: ' \u3164' })],
			[
				'a quote from an error page, which repeats what it was asked',
				() => ({ url: web('/founded-in-1850'), quote: 'founded-in-1850' }),
				() => get(web('/founded-in-1850')),
			],
			['a page that it did not fetch', () => ({ url: web('/about'), quote: 'Bergen' })],
			['a quote from another of its pages', () => ({ url: web('/'), quote: 'Bergen' }), () => get(web('/about'))],
			[
				'a quote that its own select made',
				() => ({ url: web('/data'), quote: 'in 1850' }),
				() => get(web('/data'), { select: "'in 1850'" }),
			],
		]) {
			it(`accepts no answer with ${what}`, async () => {
				const sources = source() && [{ field: 'founded', ...source() }];
				const turns = [first?.(), answer({ founded: 1850, city: null }, sources)].filter(Boolean);
				const { body } = await facts({}, turns);
				expect([body.code, seen.length]).to.deep.equal(['invalid_answer', turns.length + 2]);
			});
		}

		it('fails without a call of the model when there is no page', async () => {
			for (const [url, policy] of [[web('/gone')], ['http://a.web.test:20001/'], [web('/'), { allow: ['b.test'] }]]) {
				expect([(await facts({ url }, [], policy)).body.code, seen.length]).to.deep.equal(['fetch_failed', 0]);
			}
		});

		for (const [name, policy] of Object.entries({
			'the guard': asking(),
			'dataGuard: false': { publicOnly: false, dataGuard: false },
			reportOnly: asking({}, { reportOnly: true }),
		})) {
			it(`shows no site its input, under ${name}`, async () => {
				const named = web('/named', 'b');
				const calls = [get(web('/?078')), get(named), get(web('/')), get(web('/'), { headers: { a: '078' } })];
				const turns = [calls, answer({ founded: null, city: null })];
				const { status } = await facts(
					{ input: { ssn: '078', link: named }, publicInput: named, instructions: named },
					turns,
					policy
				);
				expect(seen[1].results.map(({ ok }) => ok)).to.deep.equal([true, false, false, true, true]);
				expect([status, paths(), agent.lookups]).to.deep.equal([200, ['/'], ['a.web.test']]);
			});
		}
	});

	it('ends in time, by the stop, and at a budget, each with its code', async () => {
		expect(await codeOf({ url: web('/hang'), timeoutMs: 50 }, [])).to.equal('timeout');
		expect(await codeOf({}, [READ], true, { maxSessionTokens: 15 })).to.equal('budget_exceeded');
		const stopped = codeOf({ url: web('/hang') }, []);
		await soon('the second request', () => server.requests.length === 2);
		await agent.client.call('set_agent_config', { enabled: false });
		expect(await stopped).to.equal('stopped');
		expect((await agent.client.attempt('agent_task', { instructions: 'A', schema: {} })).body.code).to.equal('stopped');
	});

	it('is deleted after taskDays, and a conversation is not', async () => {
		const { body } = await attempt({}, [answer(GOOD)]);
		const { session_id } = await agent.run([]);
		const later = await guardedAgent(true, { tables: agent.host.tables, settings: { taskDays: 1e-9 } });
		const statusOf = async (id) => (await later.client.attempt('get_agent_session', { session_id: id })).status;
		await soon('the deletion', async () => (await statusOf(body.session_id)) === 404);
		expect(await statusOf(session_id)).to.equal(200);
	});

	const nested = (depth) => (depth === 0 ? {} : { not: nested(depth - 1) });
	for (const [what, fields] of Object.entries({
		'no instructions': { instructions: undefined },
		'a misspelt field': { inputs: 1 },
		'a url that is none': { url: 'ftp://a.test/' },
		'an input of over a million characters': { input: 'a'.repeat(1e6) },
		'a schema that is none': { schema: { type: 'text' } },
		'a misspelt keyword': { schema: { requried: ['a'] } },
		'a remote reference': { schema: { $ref: 'http://127.0.0.1:20001/schema.json' } },
		'a schema that would validate later': { schema: { $async: true } },
		'a schema that is too deep': { schema: nested(40) },
		'a schema that is too large': { schema: { description: 'a'.repeat(40_000) } },
	})) {
		it(`refuses ${what} before any call of the model`, async () => {
			const { status, body } = await attempt(fields, []);
			expect([status, body.code, seen.length]).to.deep.equal([400, 'invalid_task', 0]);
		});
	}

	it('ends a pattern that would not end by itself, and tries no further', async () => {
		const schema = { type: 'string', pattern: '^(a+)+$' };
		expect([await codeOf({ schema }, [answer(`${'a'.repeat(80)}!`)]), seen.length]).to.deep.equal(['invalid_task', 1]);
	});

	it('takes schemas as tools write them, with formats, references and either dialect', () => {
		const day = { type: 'string', format: 'date' };
		for (const $schema of ['http://json-schema.org/draft-07/schema#', 'https://json-schema.org/draft/2020-12/schema']) {
			const check = compileSchema({ $schema, $ref: '#/$defs/row', $defs: { row: { properties: { day } } } });
			const faults = [
				check({ day: '2026-01-31' }),
				check({ day: 'soon' }),
				check({ day: null }),
				check({ day: null }, true),
			];
			expect(faults.map(Boolean)).to.deep.equal([false, true, true, false]);
		}
	});
});
