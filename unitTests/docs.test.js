import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { Ajv } from 'ajv';
import { Command } from 'commander';
import { parse } from 'yaml';
import { addCommands } from '../agent/cli/commands.ts';
import { assembleConfig } from '../agent/config/assemble.ts';
import { operationGlobs } from '../agent/config/otherBlocks.ts';
import { modelSettings } from '../agent/model/settings.ts';
import { LIVE_KEYS } from '../agent/config/settings.ts';
import { REGISTRY } from '../agent/tools/registryTable.ts';
import { AGENT_OPERATIONS } from '../utility/hdbTerms.ts';
import { DEFINITIONS, keysOf } from '../utility/config/schema.ts';
import { CHECKS } from '../utility/gate/policy/checks.ts';
import { BASES } from '../utility/gate/policy/verdict.ts';

const ROOT = new URL('../', import.meta.url);
const read = (path) => readFileSync(new URL(path, ROOT), 'utf8');
const PAGES = [
	'README.md',
	'CHANGELOG.md',
	'DESIGN.md',
	'agent/DESIGN.md',
	...readdirSync(new URL('docs', ROOT), { recursive: true })
		.filter((name) => name.endsWith('.md'))
		.map((name) => `docs/${name}`),
];

/** The rows of the table whose first heading is given, without their backticks. */
function tableOf(page, heading) {
	const table = read(page)
		.split('\n\n')
		.find((block) => block.startsWith(`| \`${heading}\``));
	return table
		.split('\n')
		.slice(2)
		.map((row) =>
			row
				.replaceAll('`', '')
				.split('|')
				.slice(1)
				.map((cell) => cell.trim())
		);
}

function fieldsOf(path, name) {
	const body = new RegExp(`interface ${name} \\{(.*?)\\n\\}`, 's').exec(read(path))[1];
	return [...body.matchAll(/^\t(\w+)\??:/gm)].map(([, field]) => field);
}

/** The members of a union of strings. */
function membersOf(path, name) {
	const body = new RegExp(`(?:type|const) ${name} =(.*?);\n`, 's').exec(read(path))[1];
	return [...body.matchAll(/'(\w+)'/g)].map(([, member]) => member);
}

function expectNamed(page, names) {
	const quoted = read(`docs/reference/${page}.md`).match(/(?<=`)[\w-]+/g);
	expect(names).not.to.be.empty;
	expect(
		names.filter((name) => !quoted.includes(name)),
		`missing in ${page}.md`
	).to.deep.equal([]);
}

const program = new Command();
addCommands(program, () => () => {});
const COMMANDS = program.commands;
const flagsOf = ({ options }) => options.map(({ long }) => long);

describe('the schema, the types and the docs', () => {
	it('name the same settings', () => {
		expect([...fieldsOf('agent/config/settings.ts', 'AgentSettings'), 'httpFetch', 'models', 'jobs']).to.have.members(
			keysOf('agent')
		);
		expect(fieldsOf('utility/config/options.ts', 'HttpFetchOptions')).to.have.members(keysOf('httpFetch'));
	});

	for (const [definition, page, heading] of [
		['agent', 'docs/reference/configuration.md', 'agent.'],
		['httpFetch', 'docs/reference/configuration.md', 'agent.httpFetch.'],
		['dataGuard', 'docs/reference/configuration.md', 'agent.httpFetch.dataGuard.'],
		['job', 'docs/reference/configuration.md', 'agent.jobs.NAME.'],
		['model', 'docs/reference/models.md', 'agent.models.NAME.'],
	]) {
		it(`give the same keys, defaults and limits under ${heading}`, () => {
			const rows = tableOf(page, heading);
			expect(rows.map(([key]) => key)).to.have.members(keysOf(definition));
			for (const [key, shown, ...rest] of rows) {
				const { default: fallback, maximum } = DEFINITIONS[definition].properties[key];
				if (fallback !== undefined) expect(parse(shown), key).to.deep.equal(fallback);
				if (maximum !== undefined) expect(rest.join(), key).to.include(maximum.toLocaleString('en-US'));
			}
		});
	}

	it('list the checks in the order in which they run', () => {
		const inWords = (value) => (value ? 'yes' : 'no');
		const rows = CHECKS.map(({ reason, stage, waive }) =>
			[reason, inWords(stage === 'address'), inWords(waive)].join()
		);
		expect(tableOf('docs/reference/security.md', 'reason').map((row) => row.slice(0, 3).join())).to.deep.equal([
			...new Set(rows),
		]);
	});

	it('agree on the live settings, the operations and the registry tools', () => {
		const live = tableOf('docs/reference/configuration.md', 'agent.').filter((row) => row[2] === 'yes');
		expect(live.map(([key]) => key)).to.have.members(LIVE_KEYS);
		expectNamed('operations', AGENT_OPERATIONS);
		expectNamed('agent-tools', Object.keys(REGISTRY));
	});

	it('name every command and option', () => {
		expectNamed(
			'cli',
			COMMANDS.flatMap((command) => [command.name(), ...flagsOf(command)])
		);
	});

	it('name every error code and basis', () => {
		const modelErrors = 'agent/model/modelError.ts';
		expectNamed('models', [...membersOf(modelErrors, 'OUTAGES'), ...membersOf(modelErrors, 'ModelErrorCode')]);
		expectNamed('tool', membersOf('utility/httpFetchError.ts', 'HttpFetchErrorCode'));
		expectNamed('operations', membersOf('agent/conversation/rows.ts', 'RunErrorCode'));
		expectNamed('operations', membersOf('agent/tasks/types.ts', 'TaskErrorCode'));
		expectNamed('operations', BASES);
	});

	it('list every stored table', () => {
		const sources = readdirSync(new URL('agent', ROOT), { recursive: true }).filter((name) => name.endsWith('.ts'));
		const tablesIn = (text) => [...new Set(text.match(/hdb_agent_\w+/g))];
		const stored = tablesIn(sources.map((name) => read(`agent/${name}`)).join());
		expect(tablesIn(read('agent/DESIGN.md'))).to.have.members(stored);
	});
});

describe('the docs', () => {
	const fitsSchema = new Ajv({ strict: false }).compile(JSON.parse(read('config-root.schema.json')));
	const examples = PAGES.flatMap((page) =>
		[...read(page).matchAll(/```ya?ml\n(.*?)```/gs)].map(([, text], index) => [`${index + 1} of ${page}`, text])
	);

	it('have config examples', () => expect(examples.length).to.be.above(10));

	for (const [name, text] of examples) {
		it(`load example ${name} without an error or a warning`, () => {
			const variables = Object.fromEntries(
				[...text.matchAll(/\$\{(\w+)\}/g)].map(([, variable]) => [
					variable,
					/(?<!NO_)PROXY$|URL$/i.test(variable) ? 'http://proxy.test:3128' : 'aSecretValue0123',
				])
			);
			Object.assign(variables, { AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'secret' });
			const root = parse(text);
			// An example that is about something else stands beside a policy. The files that one names are not here.
			const agent = { httpFetch: { allow: ['a.test'] }, ...root.agent };
			const { problems } = assembleConfig({ root: { ...root, agent }, variables, secretsOptional: true });
			const alwaysWarns = /reportOnly: true|resolve: proxy/.test(text);
			expect(problems.filter(({ breaks }) => breaks || !alwaysWarns)).to.deep.equal([]);
			expect(root).to.have.property('agent');
			expect(fitsSchema(root), JSON.stringify(fitsSchema.errors)).to.equal(true);
			for (const model of Object.keys(agent.models ?? {})) modelSettings({ root, variables }, model, agent.models);
			operationGlobs({ root });
		});
	}

	it('show only commands and options that exist', () => {
		const shown = PAGES.flatMap((page) => [
			...read(page).matchAll(/(?:^\s*|`)harper-agent-fetch ([a-z-]+)([^`\n]*)/gm),
		]);
		expect(shown.length).to.be.above(20);
		for (const [line, name, rest] of shown) {
			const command = COMMANDS.find((each) => each.name() === name);
			expect(command, line).to.be.an('object');
			expect(['--json', ...flagsOf(command)], line).to.include.members(rest.match(/--[a-z-]+/g) ?? []);
		}
	});

	it('link only to pages and headings that exist', () => {
		const anchorOf = (heading) =>
			heading
				.toLowerCase()
				.replace(/[^\w -]/g, '')
				.replaceAll(' ', '-');
		for (const page of PAGES) {
			const prose = read(page)
				.replace(/```.*?```/gs, '')
				.replace(/`[^`\n]*`/g, 'code');
			for (const [link, path, anchor] of prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
				const target = new URL(path, new URL(page, ROOT));
				expect(existsSync(target), `${page} ${link}`).to.equal(true);
				const headings = anchor ? [...read(target).matchAll(/^#+ (.*)/gm)].map(([, text]) => anchorOf(text)) : [''];
				expect(headings, `${page} ${link}`).to.include(anchor);
			}
		}
	});
});
