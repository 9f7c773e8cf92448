import { inspect } from 'node:util';
import { expect } from 'chai';
import fc from 'fast-check';
import { maskSecrets } from '../../../agent/tools/maskSecrets.ts';
import { resultsOf } from '../support/agentClient.js';
import { memoryHost, startInMemory } from '../support/memoryHost.js';
import { call, script, startScriptedModel } from '../support/scriptedModel.js';

const S = 'Zq7hunter2';
const LONG = `${S}Aa0`.repeat(4);

describe('masking what looks like a secret', () => {
	const pem = (lines) => `-----BEGIN RSA PRIVATE KEY-----${lines}`;
	// Each with a part that must stay.
	const cases = [
		[`login password=${S} failed`, ' failed'],
		[`GET /a?user=ada&api_key=${S}&page=2`, '&page=2'],
		[`GET /a?key=x&${S}&sig=${S}`, '/a?key='],
		[`next=%2Fa%3Faccess_token%3D${S} 302`, ' 302'],
		[`PGPASSWORD=${S} psql`, 'psql'],
		[`AWS_SECRET_ACCESS_KEY = two ${S}\nnext`, '\nnext'],
		[`Server=db;Pwd=a;${S}`, 'Server=db'],
		[`clientSecret: correct ${S} staple\n    at login`, 'at login'],
		[`{"password":"a\\"b ${S}","user":"ada"}`, '"user":"ada"'],
		[`{"password":\n  "${S}"}`, '}'],
		[`{"otp":12${S},"user":"ada"}`, '"user":"ada"'],
		[`{"credentials":{"a":"}","b":["${S}"]},"user":"ada"}`, '"user":"ada"'],
		[`password: [x]${S}`, 'password'],
		[`Authorization: Digest a="b", response="${S}"\nHost: h`, 'Host: h'],
		[`set-cookie: a=b; session=${S}\nHost: h`, 'Host: h'],
		[`[ 'X-Api-Key', '${S}', 'Host', 'h' ]`, "'Host', 'h'"],
		[`Map(1) { 'token' => '${S}' }`, 'Map(1)'],
		[`env['DB_PASS'] = '${S}'`, 'DB_PASS'],
		[`<password>a ${S}</password><user>ada</user>`, '<user>ada'],
		[`run --token ${S} --verbose`, '--verbose'],
		[`curl -u ada:${S} http://h`, 'http://h'],
		[`ALTER USER ada PASSWORD '${S}'`, 'ALTER USER ada'],
		[`sent Bearer ${S} again`, ' again'],
		[`sent Basic ${S}== again`, ' again'],
		[`postgres://ada:p@/${S}@db:5432/shop`, '@db:5432/shop'],
		[`redis://:${S}@db and https://${LONG}@git/x`, '@git/x'],
		[`"amqp:\\/\\/ada:${S}@mq"`, '@mq'],
		[`got eyJhbGciOiJIUzI1NiJ9.${S}.${S} back`, ' back'],
		[`${pem(`\n${S}\n${S}\n`)}-----END RSA PRIVATE KEY----- loaded`, ' loaded'],
		[`key file ${pem(`\\n${S}\\n${S}`)}`, 'key file'],
		[`${LONG}Ab0+Ab0/Ab0+`, ''],
		[`POST https://hooks.slack.com/services/T0/B0/${S} 500`, ' 500'],
		['id AKIAZQ7HUNTER2ABCDEF used', ' used'],
		...['sk-ant-', 'sk_live_', 'ghp_', 'github_pat_', 'glpat-', 'xoxb-', 'AIza', 'npm_', 'whsec_', '$2b$10$'].map(
			(prefix) => [`with ${prefix}${prefix === 'AIza' ? LONG.slice(0, 35) : LONG} now`, ' now']
		),
	];
	for (const [text, kept] of cases) {
		it(`masks ${JSON.stringify(text).slice(0, 70)}`, () => {
			expect(maskSecrets(text))
				.to.include(kept)
				.and.not.match(/hunter/i);
		});
	}

	it('leaves ordinary lines as they are', () => {
		for (const line of [
			'GET http://127.0.0.1:9926/users/ada@example.com?limit=5 200',
			"SyntaxError: Unexpected token '<' in JSON\n    at parse (file:///app/token.js:3:14)",
			'primary key: 5, max_tokens=100, operationTokenTimeout: 1d',
			'Basic authentication failed: the password is wrong, and the token has expired',
			"{ token: undefined, user: 'ada' }",
			'task-0123456789abcdef0123 of conversation 1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed',
			'Error: invalid token:\n    at check',
		]) {
			expect(maskSecrets(line)).to.equal(line);
		}
	});

	it('masks any value, and no other, in JSON, in JSON inside JSON, and as Node prints it', () => {
		const { stringify } = JSON;
		const forms = [stringify, (row) => stringify(stringify(row)), (row) => stringify(row, null, 2), inspect];
		const text = fc.string({ unit: fc.constantFrom(...'a "\'`\\{}[],:=&'.split('')) });
		const property = fc.property(text, text, fc.constantFrom(...forms), (before, after, form) => {
			const masked = maskSecrets(form({ apiKey: before + S + after, city: 'Oslo' }));
			expect(masked).to.include('Oslo').and.not.include(S);
		});
		fc.assert(property, { seed: 1, numRuns: 500 });
	});

	it("takes the operator's secrets out of read_log, wherever they stand", async () => {
		const model = await startScriptedModel();
		const secrets = ['credential-1', 'header-22', 'variable-3', 'in-json-4', 'in-url-5', 'in-config-6'];
		const message = `${secrets.join(' ')} ${btoa('variable-3')} /srv/app ordinary token=${S}`;
		const host = memoryHost({ runAs: async () => [{ level: 'warn', tags: ['header-22'], message }] });
		const httpFetch = { credentials: [{ host: 'api.example.com', type: 'bearer', token: '${CRM}' }] };
		const root = { app: { name: 'ordinary', dbPassword: 'in-config-6', headers: { 'x-a': 'A ${GATEWAY}' } } };
		const variables = {
			CRM: 'credential-1',
			GATEWAY: 'header-22',
			STRIPE_KEY: 'variable-3',
			HARPER_SET_CONFIG: '{"app":{"secret":"in-json-4"}}',
			DATABASE_URL: 'postgres://ada:in-url-5@db/shop',
			PWD: '/srv/app',
		};
		try {
			const { client } = await startInMemory({ httpFetch }, { model, host, root, variables });
			const [{ result }] = resultsOf(await client.converse(script([call('read_log')])));
			expect(result).to.deep.equal([
				{
					level: 'warn',
					tags: ['(redacted)'],
					message: `${'(redacted) '.repeat(7)}/srv/app ordinary token=(redacted)`,
				},
			]);
		} finally {
			await model.close();
		}
	});
});
