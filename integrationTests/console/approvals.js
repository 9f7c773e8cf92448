import { expect } from 'chai';
import { waitFor } from '../../examples/scratchHarper.ts';
import { openApproval } from '../../unitTests/agent/support/agentClient.js';
import { fetchOf } from '../../unitTests/agent/support/scriptedModel.js';
import { expectUsable, isInView, loseReply, middleOf, onNext, PHONE } from './browser.js';

const ANSWER = 'approve_agent_action';

export function approvals(team) {
	const { world, seen } = team;
	const { client } = world;
	const get = (path, rest) => fetchOf(team.web.url + path, rest);
	const openAs = (user, { id }, prepare) => team.open(user, `#/approvals/${id}`, prepare);
	const onPhone = (page) => page.setViewportSize(PHONE);

	describe('answering an approval', () => {
		it("leads from a notice's link, through a proxy's prefix and the sign-in, to all that an approver needs", async () => {
			const body = 'ssn=078-05-1120\nand a second line';
			const held = await team.waiting([get('/form?a=1', { method: 'POST', headers: { 'x-note': 'hello' }, body })]);
			const { text } = await waitFor('the notice', () => team.notices.find(({ data }) => data.approval_id === held.id));
			const urls = [];
			const page = await team.open('bob', /http\S+/.exec(text)[0], (fresh) =>
				fresh.on('request', (request) => urls.push(request.url()))
			);
			await page.sees('Expires in 2 hours');
			expect(await page.textOf('article .subject')).to.equal(team.web.host);
			const shown = await page.textOf('article');
			for (const part of ['Asked by ann', 'Check the leave policy', 'hr.people', `POST ${team.web.url}/form?a=1`, body])
				expect(shown).to.include(part);
			for (const [name, value] of Object.entries(held.request.headers)) expect(shown).to.include(`${name}: ${value}`);
			expect(await page.link('Open the conversation').count()).to.equal(0);
			await expectUsable(page);
			await onPhone(page);
			await page.button('Approve').click();
			await page.sees('Approved by bob', '.answer');
			await page.sees('It was sent, and the server answered');
			expect(seen).to.deep.equal([`POST /form?a=1 ${body}`]);
			expect(urls.filter((url) => !url.startsWith(`${team.proxy.url}/ops/`))).to.deep.equal([]);
		});

		it('shows a new one by itself, and takes a denial with a note from the keyboard alone', async () => {
			const page = await team.open('bob');
			await page.sees('Nothing is waiting');
			const { session_id } = await team.waiting([get('/a')]);
			await page.locator('.rows a').waitFor();
			await page.keyboard.press('Tab');
			await page.keyboard.press('Enter');
			await page.locator('fieldset:not([inert])').waitFor();
			await page.waitForFunction(() => document.title.startsWith('(1) Approvals'));
			// The box that trusts the host, and then the note.
			for (const key of ['Tab', 'Space', 'Tab']) await page.keyboard.press(key);
			await page.keyboard.type('Use the intranet\n');
			await page.keyboard.press('Tab');
			await page.keyboard.press('Enter');
			await page.sees('Denied by bob', '.answer');
			expect(await page.evaluate(() => document.activeElement.role)).to.equal('status');
			const { pendingApprovals } = await client.settled(session_id);
			expect(pendingApprovals[0]).to.include({ approved: false, note: 'Use the intranet' });
			expect(seen).to.deep.equal([]);
		});

		it('answers the first or all, says what became of each, and leads on to what asks again', async () => {
			const held = await team.waiting([get('/1'), get('/2'), fetchOf(team.wiki.url), get('/3'), get('/4')]);
			const page = await openAs('bob', held);
			await page.sees(`${team.web.url}/4`, '.queued');
			await page.button('Approve the first').click();
			await page.link('this conversation’s next').click();
			expect(seen).to.deep.equal(['GET /1']);
			await page.sees('2 will ask again');
			await page.button('Approve all 3').click();
			await page.link('this conversation’s next').waitFor();
			const deliveries = await page.locator('.delivery').allInnerTexts();
			expect(deliveries.map((line) => /was sent|later approval/.exec(line)?.[0])).to.deep.equal([
				'was sent',
				'later approval',
				'later approval',
			]);
			await page.link('this conversation’s next').click();
			await page.button('Deny all 2').click();
			await page.sees('Denied by bob', '.answer');
			expect((await client.settled(held.session_id)).status).to.equal('completed');
			expect(seen).to.deep.equal(['GET /1', 'GET /2']);
		});

		it('warns of what trusting the host will send', async () => {
			const held = await team.waiting([get('/1'), get('/2', { method: 'DELETE' })]);
			const page = await openAs('bob', held);
			await page.getByLabel(/Also trust.*1 queued request \(DELETE\)/).check();
			await page.button('Approve the first').click();
			await page.sees('The host is trusted');
			await client.settled(held.session_id);
			expect(seen).to.deep.equal(['GET /1', 'DELETE /2']);
		});

		it('lets no click land on the approval that replaced the one being read', async () => {
			const row = await team.as('ann').converse(team.play('Replaced', [team.READ], [get('/read')], [get('/unread')]));
			const page = await openAs('bob', openApproval(row));
			await page.button('Approve').click({ trial: true });
			const spot = await middleOf(page.button('Approve'));
			const firstRow = await page.locator('.rows a').boundingBox();
			const next = openApproval(await client.decide(row, false));

			await page.sees('Denied by admin', '.answer');
			await page.locator(`.rows a[href$="${next.id}"]`).waitFor();
			await page.mouse.click(...spot);
			expect(await page.textOf('article')).to.include('/read');
			expect(await page.locator('article button').count()).to.equal(0);
			expect(await page.locator('.rows .gone').boundingBox()).to.deep.equal(firstRow);

			// As soon as the next one is drawn, where the second half of a double click would come.
			const landed = await page.evaluate((id) => {
				location.hash = `#/approvals/${id}`;
				return new Promise((resolve) =>
					new MutationObserver(() => {
						const approve = document.querySelector('article .primary');
						if (!approve) return;
						approve.scrollIntoView({ block: 'center' });
						const { x, y } = approve.getBoundingClientRect();
						resolve(document.elementFromPoint(x + 9, y + 9) === approve);
					}).observe(document.body, { childList: true, subtree: true })
				);
			}, next.id);
			expect(landed).to.equal(false);
		});

		it('takes a second tap on Deny for nothing, with another approval waiting', async () => {
			const [first] = [await team.waiting([get('/a')]), await team.waiting([get('/b')])];
			const page = await openAs('bob', first, onPhone);
			await page.button('Deny').click({ trial: true });
			const spot = await middleOf(page.button('Deny'));
			const scrolled = await page.evaluate(() => scrollY);
			await page.mouse.click(...spot);
			await page.sees('Denied by bob', '.answer');
			await page.mouse.click(...spot);
			expect(await page.evaluate(() => scrollY)).to.equal(scrolled);
			expect(page.url()).to.include(first.id);
			expect(await isInView(page.locator('.answer .notice'))).to.equal(true);
			await page.link('Open the next approval').click();
			await page.sees(`${team.web.url}/b`);
		});

		it('disables every answer while one is on its way, and says when the request then failed', async () => {
			const page = await openAs('bob', await team.waiting([get('/dead')]));
			const slow = new Promise((resolve) => void onNext(page, ANSWER, resolve));
			await page.button('Approve').click();
			expect(await page.button('Approving…').isDisabled()).to.equal(true);
			expect(await page.button('Deny').isDisabled()).to.equal(true);
			await (await slow).continue();
			await page.sees('got no answer', '.answer .notice.warn');
		});

		it('says who was quicker, and that the request went', async () => {
			const { session_id, id } = await team.waiting([get('/a')]);
			const page = await openAs('bob', { id });
			await onNext(page, ANSWER, async (route) => {
				await client.call(ANSWER, { session_id, approval_id: id });
				await route.continue();
			});
			await page.button('Deny').click();
			for (const text of ['came too late', 'Approved by admin', 'It was sent']) await page.sees(text, '.answer');
			await expectUsable(page);
		});

		it('keeps the note when an answer does not arrive, and finds out when only its reply was lost', async () => {
			const page = await openAs('bob', await team.waiting([get('/a')]));
			await page.button('Deny').click({ trial: true });
			await page.getByLabel('Note').fill('Not this host');
			await onNext(page, ANSWER, (route) => route.abort());
			await page.button('Deny').click();
			await page.sees('Your answer was not confirmed');
			await onNext(page, ANSWER, loseReply);
			await page.button('Deny').click();
			await page.sees('Note: Not this host');
			expect(await page.textOf('article'))
				.to.include('Denied by bob')
				.and.not.match(/not confirmed|too late/);
		});

		it("takes a repeat of an answer whose reply was lost for the user's own, though nothing else gets through", async () => {
			const page = await openAs('bob', await team.waiting([get('/a')]));
			await page.button('Approve').waitFor();
			await page.route(`${world.harper.url}/`, (route) =>
				route.request().postDataJSON().operation === ANSWER ? route.continue() : route.abort()
			);
			await onNext(page, ANSWER, loseReply);
			await page.button('Approve').click();
			await page.sees('Your answer was not confirmed');
			await page.button('Approve').click();
			await page.sees('Approved by bob', '.answer .notice.good');
			expect(await page.locator('.answer .notice').count()).to.equal(1);
			await waitFor('the request', () => seen.length > 0);
			expect(seen).to.deep.equal(['GET /a']);
		});

		it('says by the heading that it has ended, and says the same to whoever opens its link later', async () => {
			const held = await team.waiting([get('/a')]);
			const page = await openAs('bob', held, onPhone);
			await page.sees('Waiting for you');
			await page.evaluate(() => scrollTo(0, 150));
			await team.as('ann').call('cancel_agent_run', { session_id: held.session_id });
			await page.sees('Cancelled by ann', '.standing');
			expect(await isInView(page.locator('.standing'))).to.equal(true);
			const later = await openAs('admin', held);
			for (const text of ['Cancelled by ann', 'It was not sent']) await later.sees(text, '.answer');
			await later.go('#/approvals/unknown');
			await later.sees('There is no such approval');
		});
	});
}
