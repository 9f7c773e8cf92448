import { expect } from 'chai';
import { waitFor } from '../../examples/scratchHarper.ts';
import { call, fetchOf } from '../../unitTests/agent/support/scriptedModel.js';
import { expectUsable } from './browser.js';

export function conversations(team) {
	const { client } = team.world;
	const ask = async (page, message) => {
		await page.locator('textarea').fill(message);
		await page.button('Send').click();
	};
	const idOf = (page) => page.url().split('/').at(-1);

	describe('conversations', () => {
		it('asks, shows each call as it arrives, and continues', async () => {
			const page = await team.open('ann');
			await ask(page, team.play('What is new?', [fetchOf(`${team.web.url}/slow`)], [team.READ], 'Nothing much'));
			await page.sees('Pending', '.call');
			await waitFor('the request', () => team.seen.includes('GET /slow'));
			team.release();
			await page.sees('Nothing much');
			expect(await page.locator('.ending').allTextContents()).to.deep.equal(['Status 200', 'ConfidentialDone']);
			await page.locator('.call summary').first().click();
			await page.sees('At last');
			await page.sees('What is new?', '.rows');

			await page.getByLabel('holds confidential data').check();
			await ask(page, team.play('And now?', 'Still nothing'));
			await page.sees('Still nothing');
			expect(await page.locator('.message').count()).to.equal(4);
			const { messages } = await client.session(idOf(page));
			expect(messages.at(-2)).to.include({ content: 'And now?', confidential: true });
			await expectUsable(page);
		});

		it('waits by long poll, shows an answer that someone else gave, and cancels', async () => {
			const requests = [];
			const calls = ['/1', '/2'].map((path) => [fetchOf(team.web.url + path)]);
			const row = await team.as('ann').converse(team.play('Ask twice', [team.READ], ...calls));
			const page = await team.open('ann', `#/conversations/${row.session_id}`, (fresh) =>
				fresh.on('request', (request) => requests.push(request.postDataJSON()))
			);
			await page.sees('Waiting for an approver');
			expect(await page.link('Review it').count()).to.equal(0);
			await waitFor('a long poll', () => requests.some((request) => request?.waitMs > 0 && request.after === 4));
			await client.decide(row, true);
			await page.sees('Approved by admin', '.call:has-text("/1")');
			await page.sees(`${team.web.url}/2`);
			await page.button('Cancel the run').click();
			await page.sees('Cancelled', 'article .meta');
			await page.button('Send').click({ trial: true });
			expect(await page.textOf('article')).not.to.include('Denied');
			expect(await page.getByText('Approved by admin').count()).to.equal(1);
			expect(team.seen).to.deep.equal(['GET /1']);
		});

		it('shows an answer as a document, with no link or image, and copies it as it was written', async () => {
			const { url } = team.elsewhere;
			const answer = [
				'## Late',
				'| Carrier | Share |\n|---|--:|\n| **North** | 6\u202f% |',
				'3. Ask\n4. Move\n   - parcels',
				'```sql\nselect\n\t1\n```',
				`[report](${url}/a) ![logo](${url}/b) <${url}/c> <b>raw</b>`,
				`[unused]: ${url}/d`,
			].join('\n\n');
			const { session_id } = await team.as('ann').converse(team.play('Who was late?', answer));
			const page = await team.open('ann', `#/conversations/${session_id}`);
			await page.getByRole('heading', { name: 'Late', exact: true }).waitFor();
			const textsOf = (selector) => page.locator(`.document ${selector}`).allTextContents();
			expect(await textsOf('td')).to.deep.equal(['North', '6\u202f%']);
			expect(await textsOf('ol[start="3"] ul li')).to.deep.equal(['parcels']);
			expect(await textsOf(':is(a, img, b, mark)')).to.deep.equal([]);
			const shown = await page.textOf('.document');
			for (const text of ['<b>raw</b>', ...['a', 'b', 'c', 'd'].map((path) => `${url}/${path}`)])
				expect(shown).to.include(text);
			await expectUsable(page);
			expect(await page.copy(page.button('Copy'))).to.equal(answer);
			await page.getByText('Copied').waitFor({ state: 'detached' });
			expect(await page.copy(page.button('Copy code'))).to.equal('select\n\t1\n');
		});

		it('shows all of an answer that nests without end, or whose tables would have millions of cells', async () => {
			const table = `${'|a'.repeat(250)}\n${'|-'.repeat(250)}\n${'b\n'.repeat(250)}\n`;
			const answers = [
				`${'> '.repeat(300)}end`,
				`${'*a '.repeat(3000)}end${'* b'.repeat(3000)}`,
				`${table.repeat(100)}end`,
			];
			const page = await team.open('ann');
			for (const [index, answer] of answers.entries()) {
				const { session_id } = await team.as('ann').converse(team.play(`Too much ${index}`, answer));
				await page.go(`#/conversations/${session_id}`);
				await page.sees(`Too much ${index}`, 'article');
				expect(await page.locator('.document').textContent()).to.equal(answer);
			}
		});

		it('names each side conversation under its call, shows one that failed, and opens it', async () => {
			const urls = [`${team.web.url}/company`];
			const browse = [call('browse', { urls, task: 'Find the city' })];
			team.nextTurns.push(browse, { status: 400, raw: 'no' }, 'I could not tell');
			const page = await team.open('ann');
			await ask(page, 'Where are they?');
			await page.sees('I could not tell');
			await page.sees('1 of 1 failed', '.ending');
			await page.sees('Failed', '.call .sides');
			expect(await page.textOf('.sides code')).to.equal(urls[0]);
			await expectUsable(page);
			await page.locator('.sides a').click();
			await page.getByRole('heading', { name: 'Side conversation' }).waitFor();
			expect(await page.locator('article').locator('textarea, .run button:visible').count()).to.equal(0);
			await page.link('Its main conversation').click();
			await page.sees('I could not tell');
		});

		it('lists all conversations by page, finds one by its words, and holds new ones back', async () => {
			await team.addUser('busy', 'staff');
			for (let index = 0; index < 33; index++) await team.as('busy').converse(`Parcel number${index}.`);
			const page = await team.open('busy');
			const rows = page.locator('.rows a');
			await rows.nth(29).waitFor();
			await team.as('busy').converse('A late arrival');
			await page.button('Show newer').waitFor();
			expect(await rows.first().innerText()).to.include('number32.');
			await page.button('Show older conversations').click();
			await page.sees('number0.', '.rows');
			expect(await rows.count()).to.equal(33);
			await page.button('Show newer').click();
			await page.sees('A late arrival', '.rows li:first-child');

			await page.getByRole('searchbox').fill('NUMBER1. parcel');
			await rows.nth(1).waitFor({ state: 'detached' });
			expect(await rows.innerText()).to.include('number1.');
			await page.getByLabel('Last changed').selectOption('Over 7 days old');
			await page.sees('No conversation matches');
		});

		it('does not go on showing the old status of one that no longer matches the filter', async () => {
			const { session_id } = await team.waiting([fetchOf(team.web.url)]);
			const page = await team.open('ann');
			await page.getByLabel('Status').selectOption('Needs approval');
			await page.sees('Needs approval', '.rows li:only-child');
			await client.call('cancel_agent_run', { session_id });
			await page.sees('No longer listed', '.rows');
		});

		it("warns a super user before their prompt takes someone's conversation", async () => {
			const { session_id } = await team.as('ann').converse('Mine so far');
			const page = await team.open('admin', `#/conversations/${session_id}`);
			await page.sees('Mine so far', 'article');
			await ask(page, 'And now?');
			await page.button('Leave it').click();
			await team.as('ann').session(session_id);
			await page.button('Send').click();
			await page.button('Take it over').click();
			await page.sees('And now?', '.message');
			expect((await team.as('ann').attempt('get_agent_session', { session_id })).status).to.equal(404);
		});

		it("says so when a conversation is not the user's", async () => {
			const { session_id } = await client.converse('For the administrator alone');
			const page = await team.open('ann', `#/conversations/${session_id}`);
			await page.sees('You have no such conversation');
			await page.locator('.rows a').first().waitFor();
			expect(await page.textOf('body')).not.to.include('administrator alone');
		});
	});
}
