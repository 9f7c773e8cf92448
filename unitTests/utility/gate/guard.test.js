import { expect } from 'chai';
import { decide } from '../../../utility/gate/guard/decide.ts';
import { START, step } from '../../../utility/gate/guard/step.ts';
import { compilePolicy } from '../../../utility/gate/policy/policy.ts';
import { targetOf } from '../../../utility/gate/policy/target.ts';

const TYPED = 'https://typed.test/';
const policy = compilePolicy({
	publicOnly: false,
	rules: [{ host: 'ruled.test', paths: ['/'] }],
	dataGuard: { sendTo: ['board.test:8443'] },
});

function hop(href, rest) {
	const url = new URL(href);
	return { url, target: targetOf(url), method: 'GET', headers: {}, ...rest };
}
/** The last of these hops, which the others redirected to. */
function request(...hops) {
	const via = hops.slice(0, -1).map((each) => ({ request: each, confidential: false }));
	return { type: 'request', request: hops.at(-1), via };
}
const POST = request(hop('https://a.test/', { method: 'POST' }));
const BROWSE = { type: 'browse', urls: [TYPED], ownTask: false };

const prompt = (confidential, urls = []) => ({ type: 'prompt', confidential, urls });
const answer = (approved, shown, trustedHost) => ({ type: 'answer', approved, shown, trustedHost });
const [PAGE, ROW] = [false, true].map((confidential) => ({ type: 'result', confidential }));
const READ = [prompt(false, [TYPED]), ROW];
const [LEAKS, ORDERED, BOTH] = [['dataGuard'], ['untrustedInput'], ['dataGuard', 'untrustedInput']];

describe('the guard objects to', () => {
	for (const [what, events, action, objections] of [
		['a typed URL with a body', READ, request(hop(TYPED, { body: '078' })), LEAKS],
		[
			'the redirect of a typed URL that was approved with a header, though the header is dropped',
			[...READ, answer(true, [LEAKS])],
			request(hop(TYPED, { headers: { cookie: '078' } }), hop('https://a.test/')),
			LEAKS,
		],
		[
			'the redirect of a typed URL on a trusted host, which may have been told a row',
			[...READ, answer(true, [], 'typed.test:443')],
			request(hop(TYPED), hop('https://a.test/')),
			LEAKS,
		],
		['another port of a sendTo host', READ, request(hop('https://board.test/')), LEAKS],
		[
			'a write under a rule that names no method',
			[PAGE],
			request(hop('https://ruled.test/', { method: 'PUT' })),
			ORDERED,
		],
		['what its approver was not shown', [...READ, answer(true, [ORDERED])], POST, LEAKS],
		['a queued call that was denied', [...READ, answer(false, [BOTH, BOTH]), PAGE], POST, BOTH],
		[
			'a call after a prompt, whatever was approved before it',
			[...READ, answer(true, [BOTH]), prompt(false)],
			POST,
			BOTH,
		],
		['a host that a denial names', [...READ, answer(false, [BOTH], 'a.test:443')], POST, BOTH],
		["a write after a task's input", [{ type: 'input' }], POST, BOTH],
		['a browse whose task would be a confidential first prompt', [prompt(true), prompt(false, [TYPED])], BROWSE, LEAKS],
		[
			'a browse of a URL from a confidential prompt, after later prompts too',
			[prompt(false), prompt(true, [TYPED]), prompt(false)],
			BROWSE,
			LEAKS,
		],
	]) {
		it(String(what), () => {
			expect(decide(policy, events.reduce(step, START), action).objections).to.deep.equal(objections);
		});
	}
});
