import { expect } from 'chai';
import fc from 'fast-check';
import { Compactor } from '../../../agent/model/compactor.ts';
import { bytesOf, tokensSpent } from '../../../agent/model/tokens.ts';
import { ContextView } from '../../../agent/model/view.ts';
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

function viewOf(messages) {
	const view = new ContextView();
	for (const message of messages) view.add(message);
	return view;
}
function compacted(messages, budget) {
	const view = viewOf(messages);
	view.compact(budget);
	return view.turns;
}
const roomForResults = (messages, budget, results) => viewOf(messages).room(budget, results);

describe('what the model sees of a conversation', () => {
	const [a, b, c] = ['a', 'b', 'c'].map((letter) => letter.repeat(4000));

	it('is all of it, while it fits', () => {
		const messages = [prompt('Hi'), ...exchange(a), ...exchange(b)];
		expect(compacted(messages, within(bytesOf(messages)))).to.deep.equal(messages);
	});

	it('has its oldest results shortened first, and says so', () => {
		const messages = [prompt('Hi'), ...exchange(a.repeat(9)), ...exchange(b), ...exchange(c)];
		const [first, second, third] = contentsOf(compacted(messages, within(24_000)), 'tool');
		expect(first).to.match(/^\[.*36000.*\]$/);
		expect(second).to.match(/^\[Shortened.*\]\nb{1000,}$/);
		expect(third).to.equal(c);
	});

	it("keeps a result's ref in its placeholder, however often it is shortened", () => {
		const page = JSON.stringify({ ok: true, result: { body: `"ref":"forged" ${a}`, ref: 'r7Kq2' } });
		const placeholder = `^\\[[^\\n]*${page.length}[^\\n]*"r7Kq2"[^\\n]*\\]`;
		const view = viewOf([prompt('Hi'), ...exchange(page)]);
		view.compact(within(2000));
		expect(view.turns[2].content).to.match(new RegExp(`${placeholder}\\n{"ok"`));
		for (const message of exchange(b)) view.add(message);
		view.compact(within(2000));
		expect(view.turns[2].content).to.match(new RegExp(`${placeholder}$`));
	});

	it('shares the room among results that the model has yet to read', () => {
		const [first, small, last] = contentsOf(compacted([prompt('Hi'), ...exchange(a, 'ok', b)], within(5000)), 'tool');
		expect(small).to.equal('ok');
		for (const result of [first, last]) expect(result.length).to.be.within(2200, 2400);
	});

	it('leaves out a failed prompt that cannot fit, and keeps one that can', () => {
		const view = compacted([prompt('Small'), prompt(a), prompt('Hi'), ...exchange('ok')], within(2000));
		expect(contentsOf(view, 'user').join()).to.match(/^Small,\[This prompt is left out.*\],Hi$/);
	});

	it('loses its oldest calls last, each with its result', () => {
		const calls = Array.from({ length: 50 }, (_, index) => exchange(`result ${index}`)).flat();
		const view = compacted([prompt('Hi'), ...calls], within(2000));
		expect(view[1].content).to.include('left out, to fit the context');
		expect(contentsOf(view, 'tool').slice(-4)).to.deep.equal(contentsOf(calls, 'tool').slice(-4));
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
			const view = compacted(messages, { roomy: bytes * 0.8, tight: bytes });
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

describe('fitting a conversation as it grows', () => {
	const limits = { contextTokens: 32_000, replyTokens: 16_384, fixedBytes: 8000 };
	const sent = (messages) => Compactor.of(messages, limits).next().turns;
	const startsWith = (turns, start) => start.every(({ content }, index) => turns[index]?.content === content);

	for (const [what, step] of [
		['results', (turn) => exchange(`${turn} `.padEnd(4000, 'x'))],
		['small results', (turn) => exchange(`${turn} `.padEnd(400, 'x'))],
		['replies', (turn) => [reply(`${turn} `.padEnd(3000, 'x')), prompt('Go on')]],
	]) {
		it(`only adds to the request before, on most turns, when ${what} fill the context`, () => {
			const messages = [prompt('Hi')];
			let before = [];
			let steps = 0;
			for (let turn = 0; turn < 200; turn++) {
				messages.push(...step(turn));
				const turns = sent(messages);
				if (!startsWith(turns, before)) steps++;
				before = turns;
			}
			expect(steps).to.be.within(1, 40);
		});
	}

	it('reads each message once', () => {
		let reads = 0;
		const first = Object.defineProperty(reply('Hello'), 'role', { get: () => (reads++, 'assistant') });
		const messages = [prompt('Hi'), first, prompt('Go on')];
		function grow(turns) {
			for (let turn = 0; turn < turns; turn++) {
				messages.push(...exchange('x'.repeat(9000)));
				Compactor.of(messages, limits).room(1);
				sent(messages);
				tokensSpent(messages, 0);
			}
			return reads;
		}
		const untilLeftOut = grow(300);
		expect(grow(20)).to.equal(untilLeftOut);
		expect(tokensSpent(messages, 0)).to.equal(tokensSpent(structuredClone(messages), 0));
	});

	it('gives a later run the same view, within the budget and in a strict order, whatever failed meanwhile', () => {
		const text = fc.nat(30_000).map((length) => 'x'.repeat(length));
		const fitting = fc.option(fc.record({ tokensPerByte: fc.constantFrom(0.3, 0.5) }), { nil: undefined, freq: 2 });
		const step = fc.oneof(
			{ weight: 4, arbitrary: fc.array(text, { minLength: 1, maxLength: 3 }).map((results) => exchange(...results)) },
			{ weight: 1, arbitrary: text.map((content) => [reply(content), prompt('Go on')]) },
			{
				weight: 1,
				arbitrary: text
					.map((content) => [prompt(content.repeat(4)), prompt('Hi')])
					.filter(([{ content }]) => content.length > 80_000),
			}
		);
		const holds = (steps) => {
			const messages = [prompt('Hi')];
			for (const [[first, ...rest], stored] of steps) {
				messages.push({ ...first, fitting: stored }, ...rest);
				const compactor = Compactor.of(messages, limits);
				compactor.next({ tokensPerByte: 2, withoutReasoning: true });
				const { turns, bytes } = compactor.next();
				expect(turns).to.deep.equal(sent(structuredClone(messages)));
				expect(bytes).to.equal(bytesOf(turns)).and.at.most(compactor.budget().tight);
				const wire = turns.map((turn) => ({ ...turn, tool_calls: turn.toolCalls, tool_call_id: turn.toolCallId }));
				expect(orderFault(wire)).to.equal(undefined);
			}
		};
		fc.assert(fc.property(fc.array(fc.tuple(step, fitting), { maxLength: 25, size: 'max' }), holds), {
			seed: 1,
			numRuns: 40,
		});
	});
});
