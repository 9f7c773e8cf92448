import { expect } from 'chai';
import { waitFor } from '../../examples/scratchHarper.ts';
import { call, fetchOf } from '../../unitTests/agent/support/scriptedModel.js';
import { expectUsable } from './browser.js';

export function conversations(team) {
	const { client } = team.world;
	const ask = async (page, message) => {
		await page.getByRole('textbox').fill(message);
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
			expect(await page.locator('.ending').allTextContents()).to.deep.equal(['200', 'ConfidentialDone']);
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
			await page.sees('Approved by admin');
			await page.sees(`${team.web.url}/2`);
			await page.button('Cancel the run').click();
			await page.sees('Aborted', 'article .meta');
			await page.button('Send').waitFor();
			expect(await page.getByText('Approved by admin').count()).to.equal(1);
			expect(team.seen).to.deep.equal(['GET /1']);
		});

		it('opens a side conversation, and leads back', async () => {
			const [url, task] = [`${team.web.url}/company`, 'Find the city'];
			team.play(`URL: ${url}\nTask: ${task}`, [fetchOf(url)], 'It is Denver');
			const page = await team.open('ann');
			await ask(page, team.play('Where are they?', [call('browse', { urls: [url], task })], 'In Denver'));
			await page.sees('Completed', '.sides');
			await page.locator('.sides a').click();
			await page.sees('It is Denver');
			expect(await page.locator('article').getByRole('textbox').count()).to.equal(0);
			await page.link('Back to its main conversation').click();
			await page.sees('In Denver');
		});

		it("says so when a conversation is not the user's", async () => {
			const { session_id } = await client.converse('For the administrator alone');
			const page = await team.open('ann', `#/conversations/${session_id}`);
			await page.sees('The conversation cannot be read');
			await page.locator('.rows').waitFor({ state: 'attached' });
			expect(await page.textOf('body')).not.to.include('administrator alone');
		});
	});
}
