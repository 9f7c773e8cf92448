import { expect } from 'chai';
import fc from 'fast-check';
import { failureContent, roomForResult, successContent } from '../../../agent/tools/toolResult.ts';
import { seeded } from '../../support/network.js';

describe("a tool's result as a message", () => {
	it('is JSON within the limit, and is whole unless it says otherwise', () => {
		const texts = fc
			.tuple(fc.string({ unit: 'binary', minLength: 1 }), fc.nat(300))
			.map(([text, times]) => text.repeat(times));
		const property = fc.property(texts, (text) => {
			for (const [key, content] of [
				['result', successContent(text, 1024)],
				['error', failureContent(new Error(text), 1024)],
			]) {
				expect(Buffer.byteLength(content)).to.be.at.most(1024);
				const parsed = JSON.parse(content);
				expect(parsed[key] === text).to.equal(parsed.truncated === undefined);
			}
		});
		fc.assert(property, seeded(300));
	});

	it('keeps whole a result that takes all of its room', () => {
		const result = 'x'.repeat(roomForResult(1024) - 2);
		expect(successContent(result, 1024))
			.to.have.length(1024)
			.and.equal(JSON.stringify({ ok: true, result }));
	});

	it('holds a 64-bit integer as text, and nothing as null', () => {
		expect(JSON.parse(successContent([2n ** 63n], 1024)).result).to.deep.equal(['9223372036854775808']);
		expect(JSON.parse(successContent(undefined, 1024))).to.deep.equal({ ok: true, result: null });
	});
});
