import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse, stringify } from 'yaml';
import { assembleConfig } from '../../../agent/config/assemble.ts';
import { bootConfig } from '../../../agent/config/bootConfig.ts';
import { readConfigFile } from '../../../agent/config/configFile.ts';
import { snapshotPath } from '../../../agent/config/snapshot.ts';
import { setConfiguration } from '../../../agent/config/write/setConfiguration.ts';
import { tempFolder } from '../support/tempFolder.js';

const httpFetch = { allow: ['a.test'], deny: ['d.test'] };
const forcing = (policy) => ({ HARPER_SET_CONFIG: JSON.stringify({ agent: { httpFetch: policy } }) });

describe('a boot after Harper has written over the agent block', () => {
	const folder = tempFolder();
	let path;
	const file = () => parse(fs.readFileSync(path, 'utf8'));
	const save = (agent) =>
		(path = folder.write('harperdb-config.yaml', stringify({ agent: { package: 'x', ...agent } })));

	/** Boots from the file as it is, or with that block. */
	function boot(agent, variables = {}) {
		if (agent) save(agent);
		const config = bootConfig({ root: file(), path, variables, flags: [], problems: [] });
		return { ...config, said: config.problems.map(({ message }) => message).join('\n') };
	}

	function expectLost(config) {
		expect(config.httpFetch).to.equal(false);
		expect(config.said).to.include('is gone from the config file');
	}

	for (const policy of [httpFetch, false]) {
		it(`has no tool once ${JSON.stringify(policy)} is gone, whatever else is set again, and check says so`, () => {
			boot({ httpFetch: policy });
			expectLost(boot({}, { AGENT_ENABLED: 'true', AGENT_HTTPFETCH_PUBLICONLY: 'true' }));
			expect(file().agent).to.deep.equal({ package: 'x', enabled: true });
			expectLost(boot());
			expect(assembleConfig({ file: readConfigFile(path) }).httpFetch).to.equal(false);
			expect(JSON.parse(fs.readFileSync(snapshotPath(path))).block.httpFetch).to.deep.equal(policy);
			expect(fs.statSync(snapshotPath(path)).mode & 0o777).to.equal(0o600);
		});
	}

	it('does not go on as another user, or without the model proxy, that went with the policy', () => {
		boot({ httpFetch, user: 'limited', modelProxy: { url: 'http://p.test' }, selfApproval: false });
		const broken = boot({}).problems.flatMap(({ breaks }) => breaks ?? []);
		expect(broken).to.deep.equal(['httpFetch', 'user', 'modelProxy', 'selfApproval']);
	});

	it('does not take what HARPER_SET_CONFIG wrote back for the whole policy', () => {
		const variables = forcing({ allow: httpFetch.allow });
		boot({ httpFetch }, variables);
		expectLost(boot({ httpFetch: { allow: httpFetch.allow } }, variables));
	});

	for (const [remedy, mean] of Object.entries({
		'an edit': () => save({ httpFetch: true }),
		set_configuration: () => setConfiguration({ agent_httpFetch: true }, { path }),
		'deleting the snapshot': () => fs.rmSync(snapshotPath(path)),
	})) {
		it(`opens again after ${remedy}`, async () => {
			boot({ httpFetch });
			expectLost(boot({}));
			await mean();
			expect(boot().httpFetch).to.equal(true);
		});
	}

	it('takes an operator who removes only the policy at their word', () => {
		boot({ enabled: true, httpFetch });
		expect(boot({ enabled: true }).httpFetch).to.equal(true);
	});

	it('misses nothing in a new file when the policy came from variables, or was open', () => {
		for (const host of ['a.test', 'b.test']) {
			const variables = { AGENT_HTTPFETCH_ALLOW: `["${host}"]` };
			expect(boot({}, variables).httpFetch).to.deep.equal({ allow: [host] });
			boot(undefined, variables);
		}
		boot({ httpFetch: true });
		expect(boot({}).httpFetch).to.equal(true);
	});

	it('puts back the policy that a true in HARPER_SET_CONFIG replaced', () => {
		boot({ httpFetch });
		const once = boot({ httpFetch: true }, forcing(true));
		expect(once.httpFetch).to.equal(true);
		expect(once.said).to.include('for this boot only');
		expect(boot().httpFetch).to.deep.equal(httpFetch);
	});

	it('puts it back once more when Harper wrote last, and never undoes a false or a second true', () => {
		const forcedOnce = () => [boot({ httpFetch }), boot({ httpFetch: true }, forcing(true))];
		forcedOnce();
		expect(boot({ httpFetch: true }).httpFetch).to.deep.equal(httpFetch);
		expect(boot({ httpFetch: true }).httpFetch).to.equal(true);
		forcedOnce();
		expect(boot({ httpFetch: false }).httpFetch).to.equal(false);
	});

	it('keeps a false that set_configuration wrote while HARPER_SET_CONFIG says the same', async () => {
		const variables = forcing(false);
		boot({ httpFetch });
		boot({ httpFetch: false }, variables);
		await setConfiguration({ agent_httpFetch: false }, { path, variables });
		boot(undefined, variables);
		expect(boot().httpFetch).to.equal(false);
	});

	it("takes that policy from Harper's own note the first time, and never again", () => {
		fs.mkdirSync(join(folder.path, 'backup'));
		folder.write(
			'backup/.harper-config-state.json',
			JSON.stringify({ originalValues: { 'agent.httpFetch': httpFetch } })
		);
		boot({ httpFetch: true }, forcing(true));
		expect(file().agent.httpFetch).to.deep.equal(httpFetch);
		boot({ httpFetch: { allow: ['newer.test'] } });
		boot({ httpFetch: true }, forcing(true));
		expect(file().agent.httpFetch).to.deep.equal({ allow: ['newer.test'] });
	});

	describe('from HARPER_DEFAULT_CONFIG', () => {
		const defaults = (agent) => ({ HARPER_DEFAULT_CONFIG: JSON.stringify({ agent }) });
		const copy = { httpFetch: { allow: ['default.test'] } };
		function harperWrote(name) {
			fs.mkdirSync(join(folder.path, 'backup'), { recursive: true });
			folder.write(
				'backup/.harper-config-state.json',
				JSON.stringify({ sources: { [name]: 'HARPER_DEFAULT_CONFIG' } })
			);
		}

		for (const [before, block, expected] of [
			['false', { httpFetch: false }, false],
			['a policy, which may since have become false', { enabled: true, httpFetch }, false],
			['nothing that the plugin saw', undefined, false],
			['no policy', { enabled: true }, copy.httpFetch],
			['the same copy, as an earlier release left it', { enabled: true, ...copy }, copy.httpFetch],
		]) {
			it(`runs with ${JSON.stringify(expected)} where the file had ${before}`, () => {
				if (block) boot(block, defaults(copy));
				harperWrote('agent.httpFetch.allow');
				const config = boot({ enabled: true, ...copy }, defaults(copy));
				expect([config.httpFetch, file().agent.httpFetch]).to.deep.equal([expected, expected]);
				expect(config.said.includes('delete that line')).to.equal(!expected);
			});
		}

		it('takes a block that is all from the variable, and a policy that the operator added to', () => {
			harperWrote('agent.httpFetch.allow');
			expect(boot(copy, defaults({ package: 'x', ...copy })).httpFetch).to.deep.equal(copy.httpFetch);
			fs.rmSync(snapshotPath(path));
			const added = { ...copy.httpFetch, deny: ['d.test'] };
			expect(boot({ httpFetch: added }, defaults(copy)).httpFetch).to.deep.equal(added);
		});

		it('keeps browse off', () => {
			const browse = { maxUrls: 5 };
			boot({ httpFetch: { ...httpFetch, browse: false } });
			harperWrote('agent.httpFetch.browse.maxUrls');
			expect(
				boot({ httpFetch: { ...httpFetch, browse } }, defaults({ httpFetch: { browse } })).httpFetch.browse
			).to.equal(false);
		});
	});

	it('adds a $union to the list that it replaced, and puts the list back', () => {
		const deny = { $union: ['e.test'] };
		boot({ httpFetch });
		expect(boot({ httpFetch: { ...httpFetch, deny } }, forcing({ deny })).httpFetch.deny).to.deep.equal([
			'd.test',
			'e.test',
		]);
		expect(file().agent.httpFetch).to.deep.equal(httpFetch);
	});

	it('runs with a $union over an unknown list only where a shorter list admits less', () => {
		const union = { $union: ['u.test'] };
		const allowing = boot({ httpFetch: { allow: union } }, forcing({ allow: union }));
		expect(allowing.httpFetch).to.deep.equal({ allow: ['u.test'] });
		expect(allowing.said).to.include('is unknown');
		fs.rmSync(snapshotPath(path));
		const denying = [{ httpFetch: { ...httpFetch, deny: union } }, forcing({ deny: union })];
		expect([boot(...denying).httpFetch, boot(...denying).httpFetch, boot().httpFetch]).to.deep.equal([
			false,
			false,
			false,
		]);
	});
});
