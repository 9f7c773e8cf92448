import { mock } from 'node:test';
import { expect } from 'chai';
import { loadToolModules } from '../../../agent/tools/toolModules.ts';
import { tempFolder } from '../support/tempFolder.js';

describe('loadToolModules', () => {
	const folder = tempFolder();

	it('keeps the good tools, and names each module and tool that it leaves out', async () => {
		const tool = (name, rest = '') =>
			`{ def: { name: '${name}' }, word: 'hi', handler() { return this.word; }, ${rest} }`;
		const names = ['greet', 'greet', 'HTTP-fetch', 'read_log', 'two words'];
		folder.write(
			'tools.mjs',
			`export default [${names.map((name) => tool(name)).join()}, ${tool('wipe', 'destructive: "yes"')}, {}];`
		);
		folder.write('object.mjs', 'export default {};');
		folder.write('throws.mjs', 'throw new Error("no licence");');
		const errors = [];
		const paths = ['missing.mjs', 'object.mjs', 'throws.mjs', 'tools.mjs'];
		const tools = await loadToolModules(paths, folder.path, { error: (line) => errors.push(line) });

		expect(tools.map((one) => [one.def.name, one.handler()])).to.deep.equal([['greet', 'hi']]);
		const causes = [
			'Cannot find',
			'a list of tools',
			'no licence',
			'greet is taken',
			'HTTP-fetch is taken',
			'read_log is taken',
			'1 to 64',
			'true or false',
			'must be { def',
		];
		expect(errors).to.have.length(causes.length);
		causes.forEach((cause, index) => expect(errors[index]).to.include(cause));
	});

	it("keeps a tool's approvalReason, declined and confidential, and leaves out one that spoils them", async () => {
		const tool = (name, rest) => `{ def: { name: '${name}' }, handler() {}, ${rest} }`;
		const asking = 'approvalReason({ why }) { return why; }, declined(...args) { throw args.join(this.def.name); }';
		const list = [
			tool('pay', asking),
			tool('clock', 'confidential: false'),
			tool('a', 'approvalReason: "always"'),
			tool('b', 'confidential: "no"'),
		];
		folder.write('asking.mjs', `export default [${list.join()}];`);
		const errors = [];
		const [pay, clock, ...rest] = await loadToolModules(['asking.mjs'], folder.path, {
			error: (line) => errors.push(line),
		});

		const reasons = await Promise.all(['costs money', true, null].map((why) => pay.approvalReason({ why }, {})));
		expect(reasons).to.deep.equal(['costs money', 'pay needs approval', undefined]);
		expect(await pay.declined(1, 2).catch((thrown) => thrown)).to.equal('1pay2');
		expect([pay.confidential, clock.confidential, rest.length, errors.length]).to.deep.equal([true, false, 0, 2]);
	});

	it('does not hold up the boot for a module that never loads', async () => {
		folder.write('stuck.mjs', 'await new Promise(() => {});');
		const errors = [];
		mock.timers.enable({ apis: ['setTimeout'] });
		const loading = loadToolModules(['stuck.mjs'], folder.path, { error: (line) => errors.push(line) });
		mock.timers.tick(10_000);
		mock.timers.reset();
		expect(await loading).to.deep.equal([]);
		expect(errors.join()).to.match(/stuck.mjs was not loaded.*timed out/);
	});
});
