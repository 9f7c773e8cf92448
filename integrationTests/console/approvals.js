import { expect } from 'chai';
import { openApproval } from '../../unitTests/agent/support/agentClient.js';
import { call, fetchOf } from '../../unitTests/agent/support/scriptedModel.js';
import { expectUsable, PHONE, rewriteReplies } from './browser.js';

export function approvals(team) {
	const { world, seen } = team;
	const { client } = world;
	const get = (path, rest) => fetchOf(team.web.url + path, rest);
	const openAs = (user, { id }, prepare) => team.open(user, `#/approvals/${id}`, prepare);
	const middleOf = ({ x, y, width, height }) => [x + width / 2, y + height / 2];

	describe('approvals', () => {
		it("leads from a notice's link through the sign-in to all that an approver needs, on a phone", async () => {
			const body = 'ssn=078-05-1120\nand a second line';
			const held = await team.waiting([get('/form?a=1', { method: 'POST', headers: { 'x-note': 'hello' }, body })]);
			const page = await openAs('bob', held);
			await page.sees('Expires in 2 hr');
			expect(await page.textOf('.subject')).to.equal(team.web.host);
			const shown = await page.textOf('article');
			for (const text of ['Asked by ann', 'Check the leave policy', 'hr.people', `POST ${team.web.url}/form?a=1`, body])
				expect(shown).to.include(text);
			for (const [name, value] of Object.entries(held.request.headers)) expect(shown).to.include(`${name}: ${value}`);
			expect(await page.link('Open the conversation').count()).to.equal(0);
			await expectUsable(page);
			await page.setViewportSize(PHONE);
			await page.button('Approve').click();
			await page.sees('Approved by bob');
			expect((await client.settled(held.session_id)).status).to.equal('completed');
			expect(seen).to.deep.equal([`POST /form?a=1 ${body}`]);
		});

		it('shows a new one by itself, and takes a denial with a note from the keyboard alone', async () => {
			const page = await team.open('bob');
			await page.sees('Nothing is waiting');
			const { session_id } = await team.waiting([get('/a')]);
			await page.locator('.rows a').waitFor();
			await page.keyboard.press('Tab');
			await page.keyboard.press('Enter');
			await page.locator('fieldset button:enabled').first().waitFor();
			await page.waitForFunction(() => document.title.startsWith('(1) Approvals'));
			// The prompt, the box that trusts the host, and the note.
			await page.keyboard.press('Tab');
			await page.keyboard.press('Tab');
			await page.keyboard.press('Space');
			await page.keyboard.press('Tab');
			await page.keyboard.type('Use the intranet\n');
			await page.keyboard.press('Tab');
			await page.keyboard.press('Enter');
			await page.sees('Denied by bob');
			expect(await page.evaluate(() => document.activeElement.role)).to.equal('status');
			const { pendingApprovals } = await client.settled(session_id);
			expect(pendingApprovals[0]).to.include({ approved: false, note: 'Use the intranet' });
			expect(seen).to.deep.equal([]);
		});

		it('shows what is queued, and answers the first or all', async () => {
			const held = await team.waiting(['/1', '/2', '/3'].map((path) => get(path)));
			const page = await openAs('bob', held);
			await page.sees(`${team.web.url}/3`, '.queued');
			await page.button('Approve the first').click();
			await page.sees('Approved by bob');
			const second = openApproval(await client.settled(held.session_id));
			expect(seen).to.deep.equal(['GET /1']);
			await page.locator(`.rows a[href$="${second.id}"]`).click();
			await page.button('Approve all 2').click();
			await page.sees('covers the queued requests too');
			expect((await client.settled(held.session_id)).status).to.equal('completed');
			expect(seen).to.deep.equal(['GET /1', 'GET /2', 'GET /3']);

			const other = await team.waiting([get('/4'), get('/5')]);
			await page.go(`#/approvals/${other.id}`);
			await page.button('Deny all 2').click();
			await page.sees('Denied by bob');
			expect((await client.settled(other.session_id)).status).to.equal('completed');
			expect(seen).to.have.length(3);
		});

		it('trusts the host', async () => {
			const row = await team.as('ann').converse(team.play('Two replies', [team.READ], [get('/1')], [get('/2')]));
			const page = await openAs('bob', openApproval(row));
			await page.getByLabel('Also trust').check();
			await page.button('Approve').click();
			await page.sees('The host is trusted');
			await client.settled(row.session_id);
			expect(seen).to.deep.equal(['GET /1', 'GET /2']);
		});

		it('lets no click land on the approval that replaced the one being read', async () => {
			const row = await team.as('ann').converse(team.play('Replaced', [team.READ], [get('/read')], [get('/unread')]));
			const page = await openAs('bob', openApproval(row));
			await page.button('Approve').click({ trial: true });
			const spot = middleOf(await page.button('Approve').boundingBox());
			const firstRow = await page.locator('.rows a').boundingBox();
			const next = openApproval(await client.decide(row, false));

			await page.sees('No longer waiting', 'article');
			await page.locator(`.rows a[href$="${next.id}"]`).waitFor();
			await page.mouse.click(...spot);
			expect(await page.textOf('article')).to.include('/read');
			expect(await page.locator('article button').count()).to.equal(0);
			expect(await page.locator('.rows .gone a').boundingBox()).to.deep.equal(firstRow);

			// As soon as the next one is drawn, as the second half of a double click would come.
			await page.evaluate((id) => {
				const clickIt = () => document.querySelector('article .primary')?.click();
				const observer = new MutationObserver(() => {
					if (!document.querySelector('article .primary')) return;
					observer.disconnect();
					setTimeout(clickIt);
				});
				observer.observe(document.body, { childList: true, subtree: true });
				location.hash = `#/approvals/${id}`;
			}, next.id);
			await page.button('Deny').click();
			await page.sees('Denied by bob');
			await client.settled(row.session_id);
			expect(seen).to.deep.equal([]);
		});

		it("shows browse's task and URLs, and another tool's arguments", async () => {
			const urls = [`${team.web.url}/a`, `${team.web.url}/b`];
			const page = await openAs('bob', await team.waiting([call('browse', { urls, task: 'Find the address' })]));
			for (const text of ['Find the address', ...urls, 'may reach any host']) await page.sees(text, 'article');
			expect(await page.getByLabel('Also trust').count()).to.equal(0);
			const { id } = await team.waiting([call('mark', { line: 'row 7' })]);
			await page.go(`#/approvals/${id}`);
			await page.sees('"row 7"', 'article');
			expect(await page.textOf('.subject')).to.equal('mark');
		});

		it('shows the arguments of an approval that 0.2.0 stored', async () => {
			const asOld = (_, reply) => {
				for (const approval of reply.approvals ?? []) {
					Object.assign(approval, { request: undefined, objections: undefined, read: [] });
				}
			};
			const page = await openAs('bob', await team.waiting([get('/old')]), (fresh) => rewriteReplies(fresh, asOld));
			await page.sees(`"url": "${team.web.url}/old"`);
			await page.sees('This approval does not list it');
			expect(await page.textOf('.subject')).to.equal(team.web.host);
		});

		it('offers no answer to whoever prompted, and says when an approval is not waiting', async () => {
			const row = await client.converse(team.play('My own', [team.READ], [get('/own')]));
			const page = await openAs('admin', openApproval(row));
			await page.sees('someone else must answer');
			expect(await page.locator('article button').count()).to.equal(0);
			await page.go('#/approvals/unknown');
			await page.sees('This approval is not waiting');
		});

		it('says that an answer did not count, when someone else was quicker', async () => {
			const { session_id, id } = await team.waiting([get('/a')]);
			const page = await openAs('bob', { id });
			await page.route(`${world.harper.url}/`, async (route) => {
				if (route.request().postDataJSON().operation !== 'approve_agent_action') return route.continue();
				await client.call('approve_agent_action', { session_id, approval_id: id });
				await page.sees('No longer waiting', 'article');
				return route.continue();
			});
			await page.button('Deny').click();
			await page.sees('Your answer was not confirmed');
			await client.settled(session_id);
		});

		it('keeps the note when the answer fails', async () => {
			const page = await openAs('bob', await team.waiting([get('/a')]));
			await page.getByLabel('Note').fill('Not this host');
			await page.context().setOffline(true);
			await page.button('Deny').click();
			await page.sees('Your answer was not confirmed');
			await page.context().setOffline(false);
			await page.button('Deny').click();
			await page.sees('Note: Not this host');
		});
	});
}
