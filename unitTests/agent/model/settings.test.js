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
