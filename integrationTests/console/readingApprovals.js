import { expect } from 'chai';
import { openApproval } from '../../unitTests/agent/support/agentClient.js';
import { call, fetchOf } from '../../unitTests/agent/support/scriptedModel.js';
import { expectUsable, isInView, rewriteReplies } from './browser.js';

export function readingApprovals(team) {
	const get = (path, rest) => fetchOf(team.web.url + path, rest);
	const openAs = (user, { id }, prepare) => team.open(user, `#/approvals/${id}`, prepare);
	/** For what this Harper cannot be made to hold. */
	const changed = (changes) => (page) =>
		rewriteReplies(page, ({ operation }, reply) =>
			operation === 'get_agent_approval' ? { ...reply, ...changes(reply) } : undefined
		);

	describe('reading an approval', () => {
		it("shows browse's task and URLs, and a write by what it does", async () => {
			const urls = [`${team.web.url}/a`, `${team.web.url}/b`];
			const page = await openAs('bob', await team.waiting([call('browse', { urls, task: 'Find the address' })]));
			for (const text of ['Find the address', ...urls, 'may reach any host']) await page.sees(text, 'article');
			expect(await page.getByLabel('Also trust').count()).to.equal(0);
			const ids = Array.from({ length: 300 }, (_, index) => index + 100);
			const { id } = await team.waiting([call('delete', { database: 'hr', table: 'people', ids })]);
			await page.locator(`.rows a[href$="${id}"]`, { hasText: 'Delete 300 records from hr.people' }).click();
			await page.getByRole('heading', { name: 'Delete 300 records from hr.people' }).waitFor();
			await page.sees('398, 399', '.wire');
		});

		it('names what is queued in the row, and says when a prompt has more', async () => {
			const prompt = Array.from({ length: 15 }, (_, index) => `Step ${index + 1}`).join('\n');
			const page = await openAs('bob', await team.waiting([get('/a'), get('/b', { method: 'POST' })], prompt));
			await page.sees(`POST to ${team.web.host}`, '.rows');
			await page.getByRole('button', { name: 'Show the other' }).click();
			expect(await page.textOf('blockquote')).to.equal(prompt);
		});

		it('marks hidden characters in a URL and deep in a body, and not those of ordinary writing', async () => {
			const writing = 'a\tb ❤️ می\u200cخواهم';
			const plain = await team.waiting([get('/café', { method: 'POST', body: writing })]);
			const page = await openAs('bob', plain);
			await page.locator('.wire pre').waitFor();
			expect(await page.locator('.wire pre').textContent()).to.equal(writing);
			expect(await page.locator('article :is(mark, .notice.bad)').count()).to.equal(0);

			const body = `${`${writing} and so on\n`.repeat(4500)}x\u{e0041}y`;
			const [inBody, inUrl] = [
				await team.waiting([get('/a', { method: 'POST', body })]),
				await team.waiting([get('/a\u200bb')]),
			];
			await page.go(`#/approvals/${inBody.id}`);
			await page.button('Show the first').click();
			expect(await page.locator('mark').allTextContents()).to.deep.equal(['\\u{E0041}']);
			expect(await isInView(page.locator('mark'))).to.equal(true);
			await page.go(`#/approvals/${inUrl.id}`);
			await page.sees('%E2%80%8B', '.wire mark');
			await expectUsable(page);
		});

		it('leads the eye to the end of a long host', async () => {
			const url = 'https://api.bank.example.com.session-4.evil.test/';
			const held = await team.waiting([get('/a')]);
			const page = await openAs(
				'bob',
				held,
				changed(({ request }) => ({ request: { ...request, url } }))
			);
			expect(await page.textOf('article .subject u')).to.equal('evil.test');
			expect(await page.textOf('article .subject')).to.equal(new URL(url).host);
		});

		it('shows the arguments of one that 0.2.0 stored', async () => {
			const asOld = changed(() => ({ request: undefined, objections: undefined, read: [] }));
			const page = await openAs('bob', await team.waiting([get('/old')]), asOld);
			await page.sees(`"url": "${team.web.url}/old"`);
			await page.sees('This approval does not list it');
			expect(await page.textOf('article .subject')).to.equal(team.web.host);
		});

		it('offers no answer to whoever prompted, and does not count it as theirs', async () => {
			const row = await team.world.client.converse(team.play('My own', [team.READ], [get('/own')]));
			await team.waiting([get('/other')]);
			const page = await openAs('admin', openApproval(row));
			await page.sees('Someone else must answer');
			await page.waitForFunction(() => document.title.startsWith('(1) '));
			await page.sees('For someone else', '.rows [aria-current]');
			expect(await page.locator('article button').count()).to.equal(0);
		});
	});
}
