import { expect } from 'chai';
import { stringify } from 'yaml';
import { blockAtRisk } from '../../../agent/harper/components.ts';
import { fileWatcher, refuseToLose } from '../../../agent/harper/fileGuard.ts';
import { tempFolder } from '../support/tempFolder.js';

describe("Harper's operations on the config file", () => {
	const folder = tempFolder();
	const save = (root) => folder.write('harperdb-config.yaml', typeof root === 'string' ? root : stringify(root));
	const agent = { package: 'x', httpFetch: false };

	it('are left alone when they leave our blocks alone, or remove the plugin', () => {
		for (const request of [
			{ operation: 'deploy_component', project: 'app', package: 'x' },
			{ operation: 'deploy_component', project: 'agent', payload: 'x' },
			{ operation: 'drop_component', project: 'agent' },
			{ operation: 'package_component', project: 'mcp' },
			{ operation: 'drop_component', project: 7 },
		]) {
			expect(blockAtRisk(request), JSON.stringify(request)).to.equal(undefined);
		}
	});

	it('are refused only where a setting exists nowhere else', () => {
		const path = save({ agent, models: { package: 'an app of that name' } });
		const deploy = (key, variables) => () => refuseToLose(key, 'deploy_component', { path, variables });
		expect(deploy('agent', {})).to.throw('agent_package');
		expect(deploy('agent', { AGENT_HTTPFETCH: 'false' })).not.to.throw();
		expect(deploy('models', {})).not.to.throw();
	});

	it('stop the agent once when they drop it, which a half-written file or an edit does not', () => {
		const events = [];
		const look = fileWatcher(
			{ path: save({ agent }) },
			{ dropped: () => events.push('dropped'), problem: (text) => events.push(text) }
		);
		look();
		for (const root of ['', 'agent: [', { agent: { package: 'x', enabled: true } }]) look(save(root));
		expect(events).to.deep.equal([]);
		for (const root of [{ http: {} }, { logging: {} }]) look(save(root));
		expect(events).to.deep.equal(['dropped']);
	});
});
