import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { Ajv } from 'ajv';
import { parse } from 'yaml';
import { assembleConfig } from '../agent/config/assemble.ts';
import { operationGlobs } from '../agent/config/otherBlocks.ts';
import { modelSettings } from '../agent/model/settings.ts';
import { LIVE_KEYS } from '../agent/config/settings.ts';
import { REGISTRY } from '../agent/tools/registryTable.ts';
import { AGENT_OPERATIONS } from '../utility/hdbTerms.ts';
import { DEFINITIONS, keysOf } from '../utility/config/schema.ts';
import { CHECKS } from '../utility/gate/policy/checks.ts';

const ROOT = new URL('../', import.meta.url);
const read = (path) => readFileSync(new URL(path, ROOT), 'utf8');
const PAGES = [
	'README.md',
	'DESIGN.md',
	'agent/DESIGN.md',
	...readdirSync(new URL('docs', ROOT))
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

describe('the schema, the types and the docs', () => {
	it('name the same settings', () => {
		expect([...fieldsOf('agent/config/settings.ts', 'AgentSettings'), 'httpFetch']).to.have.members(keysOf('agent'));
		expect(fieldsOf('utility/config/options.ts', 'HttpFetchOptions')).to.have.members(keysOf('httpFetch'));
	});

	for (const [definition, page, heading] of [
		['agent', 'docs/configuration.md', 'agent.'],
		['httpFetch', 'docs/configuration.md', 'agent.httpFetch.'],
		['model', 'docs/models.md', 'models.generative.NAME.'],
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
		expect(tableOf('docs/security.md', 'reason').map((row) => row.slice(0, 3).join())).to.deep.equal([
			...new Set(rows),
		]);
	});

	it('agree on the live settings, the operations and the registry tools', () => {
		const live = tableOf('docs/configuration.md', 'agent.').filter((row) => row[2] === 'yes');
		expect(live.map(([key]) => key)).to.have.members(LIVE_KEYS);
		for (const name of AGENT_OPERATIONS) expect(read('docs/operations.md')).to.match(new RegExp(`\`${name}[\` ]`));
		for (const name of Object.keys(REGISTRY)) expect(read('docs/agent.md')).to.include(`\`${name}\``);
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
			for (const model of Object.keys(root.models?.generative ?? {})) modelSettings({ root, variables }, model);
			operationGlobs({ root });
		});
	}

	it('give the size of what must be trusted, within a tenth', () => {
		const filesOf = (pattern) => {
			const [folder, rest] = pattern.split('*');
			const names = rest && readdirSync(new URL(folder, ROOT)).filter((name) => name.endsWith(rest));
			return names ? names.map((name) => folder + name) : [pattern];
		};
		const rows = [...read('DESIGN.md').matchAll(/^\| (`.*\.ts`) +\| ([\d,]+) /gm)];
		expect(rows).to.have.length.above(5);
		for (const [, patterns, stated] of rows) {
			const files = patterns.replaceAll('`', '').split(', ').flatMap(filesOf);
			const lines = files.reduce((sum, file) => sum + read(file).split('\n').length - 1, 0);
			expect(Number(stated.replace(',', '')), patterns).to.be.closeTo(lines, lines / 10);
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
