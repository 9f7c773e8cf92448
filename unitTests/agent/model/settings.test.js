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

	const AWS = { AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'secret', AWS_DEFAULT_REGION: 'cn-north-1' };
	for (const [block, url] of [
		[{ backend: 'openai', baseUrl: 'llm.test/v1' }, 'https://llm.test/v1'],
		[{ backend: 'openai', baseUrl: 'llm.test:8443/v1' }, 'https://llm.test:8443/v1'],
		[{ baseUrl: 'http:/llm.test' }, 'http://llm.test/'],
		[{ backend: 'anthropic', apiKey: 'k' }, 'https://api.anthropic.com/'],
		[{ backend: 'anthropic', baseUrl: 'https://llm.test/anthropic/v1/' }, 'https://llm.test/anthropic'],
		[{ backend: 'ollama' }, 'http://localhost:11434/'],
		[{ backend: 'ollama', host: '${HOST}' }, 'http://[::1]:11500/'],
		[{ backend: 'ollama', host: ' https://llm.test/v1 ' }, 'https://llm.test/'],
		[{ backend: 'bedrock', region: 'us-gov-west-1' }, 'https://bedrock-runtime.us-gov-west-1.amazonaws.com/'],
		[{ backend: 'bedrock' }, 'https://bedrock-runtime.cn-north-1.amazonaws.com.cn/'],
	]) {
		it(`finds the server of ${JSON.stringify(block)}`, () => {
			expect(settingsOf({ model: 'm', ...block }, { ...AWS, HOST: '[::1]:11500' }).baseUrl.href).to.equal(url);
		});
	}

	it("takes for Bedrock the entry's key, then AWS's token, then its keys", () => {
		const loginOf = (block, variables) =>
			settingsOf({ model: 'm', backend: 'bedrock', ...block }, { ...AWS, ...variables });
		const token = { AWS_BEARER_TOKEN_BEDROCK: 'token' };
		expect(loginOf({ apiKey: 'own' }, token))
			.to.include({ apiKey: 'own' })
			.and.not.have.property('aws');
		expect(loginOf({}, token)).to.include({ apiKey: 'token' }).and.not.have.property('aws');
		expect(loginOf({}, { AWS_REGION: 'eu-west-1' }).aws).to.nested.include({
			region: 'eu-west-1',
			'keys.accessKeyId': 'id',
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

	for (const [block, message] of [
		[undefined, /no model is configured at models.generative.default/],
		['small', /must be a block/],
		[{}, /default.model must give/],
		[{ model: 'm', baseURL: 'http://llm.test' }, /did you mean baseUrl/],
		[{ model: 'm', endpoint: 'http://llm.test' }, /endpoint is not a setting/],
		[{ model: 'm', backend: 'claude' }, /backend must be openai, anthropic, bedrock or ollama/],
		[{ model: 'm', api: 'response' }, /api must be chat or responses/],
		[{ model: 'm', host: 'llm.test:11434' }, /host is only for backend: ollama/],
		[{ model: 'm', region: 'us-east-1' }, /region is only for backend: bedrock/],
		[{ model: 'm', backend: 'anthropic', api: 'chat' }, /api is only for backend: openai/],
		[{ model: 'm', backend: 'ollama', host: 'a.test', baseUrl: 'http://b.test' }, /both host and baseUrl/],
		[{ model: 'm', backend: 'ollama', host: 'me:hunter2@llm.test' }, /host must be an http\(s\) URL/],
		[{ model: 'm', backend: 'ollama', parameters: { options: { num_predict: -1 } } }, /options.num_predict must be/],
		[{ model: 'm', backend: 'bedrock' }, /AWS_REGION, must name a region/],
		[{ model: 'm', backend: 'bedrock', region: 'llm.test/us-east-1' }, /must name a region/],
		[{ model: 'm', backend: 'bedrock', region: 'us-east-1' }, /has no credentials/],
		[{ model: 'm', awsCredentials: 'chain' }, /only for backend: bedrock/],
		[
			{ model: 'm', backend: 'bedrock', region: 'us-east-1', apiKey: 'hunter2', awsCredentials: 'chain' },
			/both apiKey/,
		],
		[{ model: 'm', api: 'responses', parameters: { store: true } }, /parameters.store is set by the agent/],
		[{ model: 'm', baseUrl: 'http//llm.test' }, /must be an http\(s\) URL/],
		[{ model: 'm', baseUrl: '/v1' }, /must be an http\(s\) URL/],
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
