import { expect } from 'chai';
import { operationGlobs } from '../../../agent/config/otherBlocks.ts';
import { modelSettings } from '../../../agent/model/settings.ts';

const settingsOf = (block, variables) =>
	modelSettings({ root: { models: { generative: { default: block } } }, variables }, 'default');

describe('modelSettings', () => {
	it('expands variables, and takes HARPER_CONFIG over the file', () => {
		const HARPER_CONFIG = JSON.stringify({ models: { generative: { default: { model: 'large' } } } });
		const settings = settingsOf(
			{ model: 'small', baseUrl: '${BASE}', apiKey: '${KEY}' },
			{ BASE: 'http://llm.test/v1', KEY: 'k\n', HARPER_CONFIG }
		);
		expect({ ...settings, baseUrl: settings.baseUrl.href }).to.include({
			model: 'large',
			apiKey: 'k',
			baseUrl: 'http://llm.test/v1',
		});
	});

	it('takes a ${ inside a key as plain text', () => {
		expect(settingsOf({ model: 'm', apiKey: 'a${B}c${' }, { B: 'b' }).apiKey).to.equal('a${B}c${');
	});

	it("gives OpenAI's variables to OpenAI's own API alone, below the entry's headers", () => {
		const variables = { OPENAI_CUSTOM_HEADERS: 'X-A: 1:2\r\nX-B: b', OPENAI_ORG_ID: 'org', OPENAI_PROJECT_ID: 'p' };
		const headersAt = (baseUrl) => settingsOf({ model: 'm', baseUrl, headers: { 'x-b': 'own' } }, variables).headers;
		for (const url of ['https://api.openai.com/v1', 'https://eu.api.openai.com/v1']) {
			expect(headersAt(url)).to.deep.equal({
				'openai-organization': 'org',
				'openai-project': 'p',
				'x-a': '1:2',
				'x-b': 'own',
			});
		}
		for (const url of ['http://api.openai.com', 'https://api.openai.com.llm.test', 'https://a.openai.azure.com']) {
			expect(headersAt(url), url).to.deep.equal({ 'x-b': 'own' });
		}
	});

	it("warns of Harper 5's settings that have no effect", () => {
		const { warnings } = settingsOf({ model: 'm', fallback: ['other'], pricing: {} });
		expect(warnings.join()).to.match(/default.fallback .*no effect.*default.pricing .*no effect/);
	});

	for (const [block, message] of [
		[undefined, /no model is configured at models.generative.default/],
		['small', /must be a block/],
		[{}, /default.model must give/],
		[{ model: 'm', baseURL: 'http://llm.test' }, /did you mean baseUrl/],
		[{ model: 'm', endpoint: 'http://llm.test' }, /endpoint is not a setting/],
		[{ model: 'm', backend: 'bedrock' }, /backend must be openai/],
		[{ model: 'm', baseUrl: 'llm.test:8080' }, /must be an http\(s\) URL/],
		[{ model: 'm', baseUrl: 'http://user:hunter2@llm.test' }, /without a user/],
		[{ model: 'm', apiKey: '${UNSET}' }, /the variable UNSET, which is not set/],
		[{ model: 'm', apiKey: 'hunter2\nx: y' }, /no header can carry/],
		[{ model: 'm', parameters: { messages: [] } }, /parameters.messages is set by the agent/],
		[{ model: 'm', parameters: { tools: [] } }, /parameters.tools is set by the agent/],
		[{ model: 'm', parameters: { stream: true } }, /parameters.stream is set by the agent/],
		[{ model: 'm', parameters: { max_tokens: 'many' } }, /max_tokens must be a whole number/],
		[{ model: 'm', headers: { 'x-a': 'hunter2\nx: y' } }, /the header x-a holds a control character/],
		[{ model: 'm', headers: { 'x-a: hunter2': '' } }, /the header x-a is not a valid header name/],
		[{ model: 'm', headers: { Host: 'a' } }, /the header host is set by the connection/],
		[{ model: 'm', headers: { 'x-a': '${UNSET}' } }, /headers names the variable UNSET/],
		[{ model: 'm', headers: { 'x-a': ['hunter2'] } }, /headers must be a block of header names/],
		[{ model: 'm', headers: ['x-a: hunter2'] }, /headers must be a block of header names/],
		[{ model: 'm', headers: 'x-a: hunter2' }, /headers must be a block of header names/],
	]) {
		it(`refuses ${JSON.stringify(block)}`, () => {
			expect(() => settingsOf(block))
				.to.throw(message)
				.and.have.property('message')
				.that.does.not.include('hunter2');
		});
	}
});

describe('operationGlobs', () => {
	const globsOf = (operations) => operationGlobs({ root: { mcp: { operations } } });

	it("refuses a slip at allow or deny, and passes over Harper 5's other keys", () => {
		expect(() => globsOf({ denny: ['read_log'] })).to.throw('did you mean deny');
		expect(() => globsOf({ deny: 'read_log' })).to.throw('must be a list');
		expect(globsOf({ deny: ['read_log'], mountPath: '/mcp' })).to.deep.equal({ allow: undefined, deny: ['read_log'] });
	});
});
