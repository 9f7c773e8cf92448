import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { linesIn, listed, PROMISES, trustedFor } from './support/trusted.js';

describe('what must be trusted', () => {
	const design = readFileSync(new URL('../DESIGN.md', import.meta.url), 'utf8');

	for (const [name, promise] of Object.entries(PROMISES)) {
		it(`for "${name}" is in DESIGN.md as the imports give it, with its size within a twentieth`, () => {
			const { files, reasons } = trustedFor(promise);
			const [, lines, list] = new RegExp(
				`\\*\\*${name}:\\*\\* ([\\d,]+) lines.*?\`\`\`text\\n(.*?)\\n\`\`\``,
				's'
			).exec(design);
			expect(list).to.equal(listed(files));
			expect(Number(lines.replace(',', ''))).to.be.closeTo(linesIn(files), linesIn(files) / 20);
			expect(reasons).to.have.members(Object.keys(promise.stops));
		});
	}
});
