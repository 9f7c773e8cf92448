import { expect } from 'chai';
import { call, fetchOf } from '../../unitTests/agent/support/scriptedModel.js';
import { expectUsable, rewriteReplies } from './browser.js';

/** What the console acts on, or takes from a short list of ours. */
const STRUCTURE = [
	'id',
	'session_id',
	'approval_id',
	'status',
	'role',
	'decision',
	'basis',
	'next',
	'ending',
	'deliveries',
	'since',
	'groupBy',
	'job',
	'field',
	'objections',
];

/** It runs in the page. */
function escapes() {
	const faults = [];
	for (const { outerHTML } of document.body.querySelectorAll('img, iframe, script, style, object, [onerror]')) {
		faults.push(`an element: ${outerHTML}`);
	}
	if (document.querySelector('.document a')) faults.push('a link in an answer');
	for (const link of document.links) {
		// Outside text may be a filter's value, where it is encoded.
		if (!/^#\/[\w/.-]+(\?[\w.=&%+-]+)?$/.test(link.getAttribute('href'))) faults.push(link.href);
	}
	const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
	while (texts.nextNode()) {
		const { data, parentElement } = texts.currentNode;
		if (/\u202e|\u200b|\u{e0041}/u.test(data)) faults.push(`a hidden character: ${data}`);
		const isolated = parentElement.closest('bdi') && getComputedStyle(parentElement.closest('bdi')).unicodeBidi;
		if (data.includes('EVIL') && !isolated?.startsWith('isolate')) faults.push(`not isolated: ${data}`);
	}
	return faults;
}

export function hostileText(team) {
	const hostile = () => {
		const { url } = team.elsewhere;
		const markup = `"><img src=${url} onerror=alert(1)><a href="${url}">a</a></pre><script>alert(1)</script>![a](${url})`;
		return `EVIL\u202e\u200b\u{e0041}${markup} ${'W'.repeat(120)}`;
	};

	async function expectInert(page, ...places) {
		for (const place of places) await page.sees('\\u{202E}\\u{200B}\\u{E0041}', place);
		await page.locator('details').evaluateAll((all) => all.forEach((details) => (details.open = true)));
		await page.waitForFunction(() => !document.querySelector('.call details > div:empty'));
		expect(await page.evaluate(escapes)).to.deep.equal([]);
		await expectUsable(page);
	}

	describe('hostile text', () => {
		afterEach(() => (team.page = undefined));

		it('stays text when a prompt, a page, the model and a note hold it', async () => {
			const text = (team.page = hostile());
			const post = fetchOf(`${team.web.url}/${text}`, { method: 'POST', headers: { a: '<img src=x>' }, body: text });
			const before = [fetchOf(team.web.url), call(text.slice(0, 40), { [text]: text }), team.READ];
			const browse = call('browse', { urls: [team.web.url], task: text });
			const row = await team.as('ann').converse(team.play(text, before, [post, browse], text));
			expect(row.status, JSON.stringify(row)).to.equal('awaiting_approval');
			const page = await team.open('admin');
			await page.locator('.rows a').click();
			await expectInert(page, '.rows', 'blockquote', '.wire', '.queued');
			await page.getByLabel('Note').fill(text);
			await page.button('Deny all 2').click();
			await expectInert(page, '.answer .notice');
			await team.world.client.settled(row.session_id);
			await page.link('Open the conversation').click();
			await expectInert(page, '.message.user', '.message.assistant', '.call summary', '.rows');
			await expectInert(page, '.call pre');
			await page.go(`#/log?${new URLSearchParams({ host: text })}`);
			await page.sees('The log cannot be read');
			await expectInert(page);
		});

		it('draws a request in the order in which it is sent, whatever its script', async () => {
			const { id } = await team.waiting([fetchOf(team.web.url, { method: 'POST', body: 'א 1 ב' })]);
			const page = await team.open('bob', `#/approvals/${id}`);
			const lefts = await page.locator('.wire pre bdi').evaluate(({ firstChild }) =>
				[0, 2, 4].map((offset) => {
					const range = new Range();
					range.setStart(firstChild, offset);
					range.setEnd(firstChild, offset + 1);
					return range.getBoundingClientRect().left;
				})
			);
			expect(lefts).to.deep.equal(lefts.toSorted((a, b) => a - b));
		});

		it('stays text when every field of every reply holds it', async () => {
			const poison = (value, key) => {
				if (typeof value === 'string') return STRUCTURE.includes(key) ? value : hostile() + value;
				if (Array.isArray(value)) return value.map((item) => poison(item, key));
				if (!value || typeof value !== 'object') return value;
				const renamed = (name) => (['headers', 'httpFetch', 'arguments'].includes(key) ? hostile() + name : name);
				return Object.fromEntries(Object.entries(value).map(([name, item]) => [renamed(name), poison(item, name)]));
			};
			// Fields that this Harper has no cause to send.
			const [text, listed] = [hostile(), [hostile()]];
			const rare = { message: text, error: text, rule: text, reason: text, approvedBy: text, trustedBy: text };
			const extras = {
				list_agent_fetches: ({ fetches }) => ({ fetches: fetches.slice(0, 3).map((row) => ({ ...row, ...rare })) }),
				get_agent_session: () => ({ lastError: text }),
				list_agent_jobs: ({ jobs }) => ({
					jobs: jobs.map((job) => ({ ...job, problem: job.job === 'lost' ? text : undefined })),
				}),
				list_agent_job_rows: () => ({
					rows: [
						{ key: text, status: 'done', value: { [text]: text, city: [text] }, updatedAt: 1 },
						{
							key: 1,
							status: 'done',
							value: { city: text },
							sources: [{ field: 'city', url: text, quote: text }],
							updatedAt: 1,
						},
						{ key: 2, status: 'failed', error: { code: text, message: text }, updatedAt: 1 },
					],
				}),
				get_agent_config: () => ({ problems: listed }),
				explain_agent_fetch: () => ({ ...rare, rules: listed, addresses: listed, budgets: { [text]: 1 } }),
			};
			const change = ({ operation }, reply) =>
				operation.includes('agent') ? poison({ ...reply, ...extras[operation]?.(reply) }) : undefined;

			const held = await team.waiting(['/1', '/2'].map((path) => fetchOf(team.web.url + path)));
			const page = await team.open('admin', `#/approvals/${held.id}`, (fresh) => rewriteReplies(fresh, change));
			await expectInert(page, '.subject', '.chips', '.rows');
			await page.button('Approve all 2').click();
			await expectInert(page, '.answer .notice');
			await page.go(`#/conversations/${held.session_id}`);
			await expectInert(page, '.message.assistant', '[role=status] .notice', '.rows');
			await page.go('#/log');
			await expectInert(page, '.chart', '.record');
			await page.go('#/jobs');
			await expectInert(page, '.rows', '.record summary');
			await page.go('#/usage');
			await expectInert(page, '.chart');
			await page.go('#/policy');
			await page.getByLabel('URL', { exact: true }).fill(team.web.url);
			await page.button('Check').click();
			await expectInert(page, '[aria-live] .chips', 'dt');
		});
	});
}
