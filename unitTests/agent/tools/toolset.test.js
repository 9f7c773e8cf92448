import { expect } from 'chai';
import { buildHttpFetchTool } from '../../../agent/tools/httpFetchTool.ts';
import { composeToolset } from '../../../agent/tools/toolset.ts';

const tool = (name, destructive) => ({ def: { name }, destructive });
const names = (parts) => composeToolset(parts).tools.map(({ def }) => def.name);

describe('composeToolset', () => {
	const httpFetchTool = buildHttpFetchTool({ allow: ['a.test'] });

	it('offers the very tool that it is given, each time, and none of its own', () => {
		for (const allowDestructive of [false, true]) {
			expect(composeToolset({ httpFetchTool, allowDestructive }).tools[0]).to.equal(httpFetchTool);
		}
		expect(names()).to.deep.equal([]);
	});

	it('lets no other tool take the name, or one like it, whether http_fetch is on or off', () => {
		const others = {
			registryTools: [tool('http_fetch'), tool('read')],
			extraTools: [tool('httpFetch'), tool('HTTP-FETCH')],
		};
		expect(names(others)).to.deep.equal(['read']);
		expect(names({ ...others, httpFetchTool })).to.deep.equal(['http_fetch', 'read']);
	});

	it('offers destructive tools only when allowDestructive is true itself', () => {
		const offered = [undefined, 'false', true].map((allowDestructive) =>
			names({ extraTools: [tool('drop', true)], allowDestructive })
		);
		expect(offered).to.deep.equal([[], [], ['drop']]);
	});

	it('keeps the first of two tools with one name, even when that one is withheld', () => {
		const registryTools = [tool('read'), tool('drop', true)];
		const { tools } = composeToolset({ registryTools, extraTools: [tool('read'), tool('drop')] });
		expect(tools).to.have.ordered.members([registryTools[0]]);
	});
});
