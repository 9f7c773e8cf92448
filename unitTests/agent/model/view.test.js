import { expect } from 'chai';
import fc from 'fast-check';
import { bytesOf } from '../../../agent/model/tokens.ts';
import { fitted, roomForResults } from '../../../agent/model/view.ts';
import { orderFault } from '../support/scriptedModel.js';

const prompt = (content) => ({ role: 'user', content });
const reply = (content) => ({ role: 'assistant', content });
function exchange(...results) {
	const toolCalls = results.map((_, index) => ({ id: `c${index}`, name: 't', arguments: {} }));
	const answers = results.map((content, index) => ({ role: 'tool', toolCallId: `c${index}`, content }));
	return [{ role: 'assistant', content: '', toolCalls }, ...answers];
}
const contentsOf = (turns, wanted) => turns.filter(({ role }) => role === wanted).map(({ content }) => content);
const within = (bytes) => ({ roomy: bytes, tight: bytes });

describe('what the model sees of a conversation', () => {
	const [a, b, c] = ['a', 'b', 'c'].map((letter) => letter.repeat(4000));

	it('is all of it, while it fits', () => {
		const messages = [prompt('Hi'), ...exchange(a), ...exchange(b)];
		expect(fitted(messages, within(bytesOf(messages)))).to.deep.equal(messages);
	});

	it('has its oldest results shortened first, and says so', () => {
		const view = fitted([prompt('Hi'), ...exchange(a), ...exchange(b), ...exchange(c)], within(6000));
		const [first, second, third] = contentsOf(view, 'tool');
		expect(first).to.equal('[Shortened to fit the context. It had 4000 characters.]');
		expect(second).to.match(/^\[Shortened.*\]\nb{1000,}$/);
		expect(third).to.equal(c);
	});

	it('shares the room among results that the model has yet to read', () => {
		const [first, small, last] = contentsOf(fitted([prompt('Hi'), ...exchange(a, 'ok', b)], within(5000)), 'tool');
		expect(small).to.equal('ok');
		for (const result of [first, last]) expect(result.length).to.be.within(2200, 2400);
	});

	it('leaves out a failed prompt that cannot fit, and keeps one that can', () => {
		const view = fitted([prompt('Small'), prompt(a), prompt('Hi'), ...exchange('ok')], within(2000));
		expect(contentsOf(view, 'user').join()).to.match(/^Small,\[This prompt is left out.*\],Hi$/);
	});

	it('loses its oldest calls last, each with its result', () => {
		const calls = Array.from({ length: 50 }, (_, index) => exchange(`result ${index}`)).flat();
		const view = fitted([prompt('Hi'), ...calls], within(2000));
		expect(view[1].content).to.include('left out, to fit the context');
		expect(contentsOf(view, 'tool').slice(-9)).to.deep.equal(contentsOf(calls, 'tool').slice(-9));
	});

	it('gives a page the room that is free, or half of what older results take', () => {
		const waiting = exchange('', '').slice(0, 1);
		expect(roomForResults([prompt('Hi'), ...waiting], within(9000), 2)).to.be.within(4200, 4500);
		expect(roomForResults([prompt('Hi'), ...exchange(a, b), ...waiting], within(9000), 1)).to.be.within(4000, 4500);
		expect(roomForResults([prompt('Hi'), ...waiting], within(10), 1)).to.equal(1024);
	});

	it('always fits, in a strict order, with every prompt and whole characters', () => {
		const text = fc.tuple(fc.constantFrom('x', 'é', '😀'), fc.nat(3000)).map(([unit, count]) => unit.repeat(count));
		const exchanges = fc.array(fc.array(text, { minLength: 1, maxLength: 3 }), { maxLength: 5 });
		const runs = fc.array(fc.tuple(exchanges, fc.option(text)), { minLength: 1, maxLength: 6 });
		const holds = (script, bytes) => {
			const messages = script.flatMap(([calls, answer], index) => [
				prompt(`Prompt ${index}`),
				...calls.flatMap((results) => exchange(...results)),
				...(answer === null || index === script.length - 1 ? [] : [reply(answer)]),
			]);
			const stored = structuredClone(messages);
			const view = fitted(messages, { roomy: bytes * 0.8, tight: bytes });
			expect(bytesOf(view)).to.be.at.most(bytes);
			expect(contentsOf(view, 'user')).to.deep.equal(contentsOf(messages, 'user'));
			expect(view.every(({ content }) => content.isWellFormed())).to.equal(true);
			const wire = view.map((turn) => ({ ...turn, tool_calls: turn.toolCalls, tool_call_id: turn.toolCallId }));
			expect(orderFault(wire)).to.equal(undefined);
			expect(messages).to.deep.equal(stored);
		};
		fc.assert(fc.property(runs, fc.integer({ min: 1600, max: 12000 }), holds), { seed: 1, numRuns: 200 });
	});
});
