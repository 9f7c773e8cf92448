import { expect } from 'chai';
import fc from 'fast-check';
import { resolveAgentConfig } from '../../../agent/config/agentConfig.ts';
import { expandUrl } from '../../../agent/config/urlTemplate.ts';
import { sandbox } from '../cli/helpers.js';

const JOB = {
	table: 'crm.company',
	user: 'enricher',
	instructions: 'Where is its head office?',
	url: '{website}',
	output: { city: { type: 'string' } },
};
const resolve = (jobs) => resolveAgentConfig({ root: { agent: { jobs } } });

describe("a job's settings", () => {
	const box = sandbox();

	it('have caps by default', () => {
		const { jobs, problems } = resolve({ enrich: JOB });
		expect(problems).to.deep.equal([]);
		expect(jobs.get('enrich')).to.include({ maxRunRows: 1000, maxRunTokens: 10_000_000 });
	});

	/** @type {[string, unknown, object?][]} */
	const MALFORMED = [
		['table', 'company'],
		['table', 'system.hdb_user'],
		['instructions', ' '],
		['output', {}],
		['output', { city: 'string' }],
		['output', { city: { type: 'text' } }],
		['output', { website: { type: 'string' } }],
		// YAML reads {website} without quotes so.
		['url', { website: null }],
		['url', '{website}/about'],
		['url', 'https://{host}/about'],
		['url', 'https://example.com{path}'],
		['url', 'https://example.com:{port}/'],
		['url', 'https://example.com/{id'],
		['url', 'https://example.com/{id}?key=${KEY}'],
		['input', 'name'],
		['publicInput', ['name'], { input: ['name'] }],
		['input', [], { url: 'https://example.com/' }],
		['where', "state = 'open'"],
		['where', { size: { gt: 5 } }],
		['where', [{ attribute: 'size', comparator: 'over', value: 5 }]],
		['where', [{ attribute: 'size', comparator: 'between', value: 5 }]],
		['schedule', 'nightly'],
		['schedule', '0 0 31 2 *'],
		['schedule', '2099-01-01T00:00:00'],
		['concurrency', 0],
		['nodes', []],
		['ouput', {}],
	];
	for (const [key, value, rest] of MALFORMED) {
		it(`turn that job alone off for ${key}: ${JSON.stringify(value)}`, () => {
			const { jobs, problems, httpFetch } = resolve({ bad: { ...JOB, ...rest, [key]: value }, good: JOB });
			expect(jobs.get('bad').path.slice(0, 4)).to.deep.equal(['agent', 'jobs', 'bad', key]);
			expect(problems.map(({ breaks }) => breaks)).to.deep.equal(['jobs']);
			expect([jobs.get('good').table, httpFetch]).to.deep.equal([JOB.table, true]);
		});
	}

	it('are refused without a name, a block or a user', () => {
		for (const jobs of [[JOB], { 'a/b': JOB }, { empty: null }, { anonymous: { ...JOB, user: undefined } }]) {
			expect(resolve(jobs).problems.map(({ breaks }) => breaks)).to.deep.equal(['jobs']);
		}
	});

	it('are validated by check, which gives the line', async () => {
		const yaml = (schedule) =>
			`agent:\n  jobs:\n    enrich: { ${JSON.stringify(JOB).slice(1, -1)},\n      schedule: '${schedule}' }`;
		const check = (schedule) => box.run(['check', '--config', box.write('jobs.yaml', yaml(schedule))]);
		const [bad, good] = [await check('0 25 * * *'), await check('0 2 * * *')];
		expect([bad.code, good.code]).to.deep.equal([2, 0]);
		expect(bad.stderr).to.match(/agent\.jobs\.enrich\.schedule.*line 4/);
		expect(good.stdout).to.include('agent.jobs.enrich');
	});
});

describe('a URL template', () => {
	it('takes one attribute whole, and encodes the values of a longer one', () => {
		expect(expandUrl('{site}', { site: ' example.com/a?b=c ' })).to.equal('example.com/a?b=c');
		expect(expandUrl('https://example.com/{a}?q={b}', { a: 0, b: 'x&y=$&' })).to.equal(
			'https://example.com/0?q=x%26y%3D%24%26'
		);
	});

	it('gives no URL for a value that is missing, is no text, or climbs', () => {
		for (const a of [undefined, null, ' ', ['x'], {}, '..', '.', '../admin', 'x\\..\\y', '..;']) {
			expect(() => expandUrl('https://example.com/track/{a}/status', { a }), JSON.stringify(a)).to.throw();
		}
	});

	it('keeps the host, the depth of the path and the query, whatever a row holds', () => {
		const unit = fc.constantFrom('.', '/', '\\', '%2e', '%', '?', '#', '@', '&', '=', '\t', 'a', '\ud800', '{b}');
		const text = fc.string({ unit, maxLength: 4 });
		let made = 0;
		const property = fc.property(text, text, (a, b) => {
			let url;
			try {
				url = new URL(expandUrl('https://example.com/track/{a}{b}/status?q={b}', { a, b }));
			} catch {
				return;
			}
			made++;
			expect(url.href).to.match(/^https:\/\/example\.com\/track\/[^/?#]+\/status\?q=[^&#]+$/);
		});
		fc.assert(property, { seed: 1, numRuns: 3000 });
		expect(made).to.be.above(1000);
	});
});
