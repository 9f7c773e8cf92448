import { request as forward } from 'node:http';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { serveOnLoopback } from '../examples/loopback.ts';
import { termsAccepted } from '../examples/terms.ts';
import { agentClient, openApproval } from '../unitTests/agent/support/agentClient.js';
import { call, script } from '../unitTests/agent/support/scriptedModel.js';
import { approvals } from './console/approvals.js';
import { CHROMIUM, launch, newPage, signIn } from './console/browser.js';
import { conversations } from './console/conversations.js';
import { hostileText } from './console/hostileText.js';
import { fetchLog } from './console/fetchLog.js';
import { policy } from './console/policy.js';
import { jobs } from './console/jobs.js';
import { place } from './console/place.js';
import { readingApprovals } from './console/readingApprovals.js';
import { runs } from './console/runs.js';
import { usage } from './console/usage.js';
import { signingIn } from './console/signingIn.js';
import { describeWithHarper } from './support/harper.js';

const TABLE = { database: 'hr', table: 'people' };
const EXTRA_TOOLS = fileURLToPath(new URL('support/extraTools.js', import.meta.url));
const ENRICH = {
	table: 'crm.company',
	user: 'admin',
	instructions: 'Where is its head office?',
	url: '{website}',
	output: { city: { type: 'string' } },
};
const JOBS = { enrich: ENRICH, lost: { ...ENRICH, table: 'crm.missing' } };
const PASSWORD = 'a password';
const USERS = { ann: 'staff', bob: 'leads', sue: 'security', guest: 'guests' };

if (!CHROMIUM && termsAccepted()) console.warn("The console's tests are skipped: there is no chromium on PATH.");

describeWithHarper('the console, in Chromium', (world) => {
	const { client } = world;
	const scripts = new Map();
	const pages = [];
	let browser;

	const team = {
		world,
		PASSWORD,
		READ: call('search_by_id', { ...TABLE, ids: [1] }),
		/** What reached `web`: `METHOD PATH BODY`. */
		seen: [],
		/** What reached the webhook. */
		notices: [],
		/** Replies of the model that come before any script's. */
		nextTurns: [],
		as: (user) => agentClient((request) => world.harper.operate(request, `Basic ${btoa(`${user}:${PASSWORD}`)}`)),
		addUser: (username, role) => client.call('add_user', { username, password: PASSWORD, role, active: true }),

		/** The model's turns after that prompt. They are not in the prompt, where their URLs would count as typed. */
		play: (prompt, ...turns) => scripts.set(prompt, script(...turns)) && prompt,

		/** Restarts Harper, with these changes to the policy. */
		boot(changes, variables) {
			const { web, wiki, webhook, proxy } = team;
			// The wiki is free to ask, and its pages are confidential.
			const dataGuard = { public: [web.host], sendTo: [wiki.host] };
			const httpFetch = { allow: [web.host, wiki.host], dataGuard, ...changes };
			const roles = { prompters: ['staff'], approvers: ['leads'], auditors: ['security'], selfApproval: false };
			const notify = { url: webhook.url, consoleUrl: `${proxy.url}/ops/agent/` };
			const limits = { approvalHours: 2, maxTurns: 5, allowDestructive: true };
			// With authorizeLocal, a request without a token is a super user's. The short cache lets a token expire.
			const blocks = {
				'authentication.authorizeLocal': true,
				'authentication.cacheTTL': 500,
				mcp: { operations: { allow: ['search_by_id', 'delete'] } },
			};
			const agent = { httpFetch, ...roles, ...limits, notify, jobs: JOBS, toolModules: [EXTRA_TOOLS] };
			return world.boot(agent, { blocks, variables: { AGENT_CONSOLE: 'true', ...variables } });
		},

		/** A conversation of Ann's that has read a row, and waits with these calls. */
		async waiting(calls, prompt = 'Check the leave policy') {
			const row = await team.as('ann').converse(team.play(prompt, [team.READ], calls));
			return { ...openApproval(row), session_id: row.session_id };
		},

		/** A page at that address, signed in if there is a user. `prepare` gets it before it loads. */
		async open(user, hash = '', prepare) {
			const page = await newPage(browser);
			pages.push(page);
			await prepare?.(page);
			await page.goto(new URL(hash, `${world.harper.url}/agent/`).href);
			if (!user) return page;
			await signIn(page, user, user === 'admin' ? world.harper.password : PASSWORD);
			await page.button('Sign out').waitFor();
			return page;
		},
	};

	before(async function () {
		if (!CHROMIUM) return this.skip();
		async function answer(request, response) {
			const { method, url } = request;
			team.seen.push(`${method} ${url} ${Buffer.concat(await request.toArray())}`.trim());
			if (url === '/slow') team.release = () => response.end('At last');
			else if (url === '/dead') response.destroy();
			else if (url === '/away') response.writeHead(302, { location: team.elsewhere.url }).end();
			else response.end(team.page ?? 'A page');
		}
		team.web = await serveOnLoopback((request, response) => void answer(request, response));
		team.wiki = await serveOnLoopback((_, response) => response.end('Salaries'));
		team.elsewhere = await serveOnLoopback((_, response) => response.end());
		team.webhook = await serveOnLoopback(
			(request, response) =>
				void json(request).then(
					(notice) => team.notices.push(notice) && response.end(),
					() => {}
				)
		);
		// It knows Harper only under /ops/.
		team.proxy = await serveOnLoopback((request, response) => {
			const { url, method, headers } = request;
			if (!url.startsWith('/ops/')) return void response.writeHead(404).end();
			const onward = forward(world.harper.url, { path: url.slice('/ops'.length), method, headers }, (reply) =>
				reply.pipe(response.writeHead(reply.statusCode, reply.headers))
			);
			request.pipe(onward.on('error', () => response.destroy()));
		});
		world.model.decide = ({ messages }) => {
			const last = messages.findLastIndex(({ role }) => role === 'user');
			if (team.nextTurns.length > 0) return team.nextTurns.shift();
			const content = scripts.get(messages[last].content) ?? '';
			return world.model.followScript({ messages: messages.with(last, { role: 'user', content }) });
		};
		await team.boot();
		await client.call('create_table', { ...TABLE, primary_key: 'id' });
		await client.call('insert', { ...TABLE, records: [{ id: 1, ssn: '078-05-1120' }] });
		const people = { read: true, insert: false, update: false, delete: true, attribute_permissions: [] };
		for (const [username, role] of Object.entries(USERS)) {
			const rights = role === 'staff' && { hr: { tables: { people } } };
			await client.call('add_role', { role, permission: { super_user: false, ...rights } });
			await team.addUser(username, role);
		}
		browser = await launch();
	});

	afterEach(async () => {
		const faults = pages.flatMap((page) => page.faults);
		await Promise.all(pages.splice(0).map((page) => page.close()));
		const { approvals: left } = await client.call('list_agent_approvals');
		for (const { session_id } of left) await client.call('cancel_agent_run', { session_id });
		team.seen.length = team.nextTurns.length = 0;
		expect(faults).to.deep.equal([]);
		expect(team.elsewhere.connections, 'connections to the other server').to.equal(0);
	});

	after(() =>
		Promise.all([browser, team.web, team.wiki, team.elsewhere, team.webhook, team.proxy].map((each) => each?.close()))
	);

	const parts = [
		signingIn,
		fetchLog,
		approvals,
		readingApprovals,
		conversations,
		runs,
		place,
		jobs,
		usage,
		hostileText,
		policy,
	];
	for (const part of parts) part(team);
});
