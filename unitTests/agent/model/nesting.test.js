import { expect } from 'chai';
import fc from 'fast-check';
import { pruned } from '../../../agent/model/nesting.ts';

describe('pruning JSON', () => {
	const cut = (value, depth) => {
		if (typeof value !== 'object' || value === null) return value;
		if (depth === 0) return null;
		const parts = Object.entries(value).map(([key, part]) => [key, cut(part, depth - 1)]);
		return Array.isArray(value) ? parts.map(([, part]) => part) : Object.fromEntries(parts);
	};

	it('cuts what cutting the parsed value would, whatever its strings hold', () => {
		const values = fc.jsonValue({
			stringUnit: fc.constantFrom('[', ']', '{', '}', '"', '\\', 'a'),
			depthSize: 'large',
			maxDepth: 6,
		});
		const holds = (value, depth) =>
			expect(pruned(JSON.stringify(value), depth)).to.equal(JSON.stringify(cut(value, depth)));
		fc.assert(
			fc.property(values, fc.nat(4), (...given) => void holds(...given)),
			{ seed: 1, numRuns: 500 }
		);
	});

	it('cuts text that never closes', () => expect(pruned('['.repeat(1e6), 2)).to.equal('[[null'));
});
