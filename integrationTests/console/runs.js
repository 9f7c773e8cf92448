import { expect } from 'chai';
import { completion, fetchOf } from '../../unitTests/agent/support/scriptedModel.js';
import { expectUsable, loseReply, onNext } from './browser.js';

export function runs(team) {
	const { client } = team.world;
	const ask = async (page, message) => {
		await page.locator('textarea').fill(message);
		await page.button('Send').click();
	};

	describe('how a run goes', () => {
		it('runs a prompt once when its reply is lost, in a new conversation and in an old one', async () => {
			const page = await team.open('ann');
			await onNext(page, 'agent_prompt', loseReply);
			await ask(page, 'Only once');
			await page.sees('The prompt may not have arrived');
			await page.button('Send').click();
			await page.sees('Completed', 'article .meta');
			const { sessions } = await client.call('list_agent_sessions', { search: 'Only once' });
			expect(sessions).to.have.length(1);

			await onNext(page, 'agent_prompt', loseReply);
			await ask(page, 'And once more');
			await page.locator('.message').nth(3).waitFor();
			await page.button('Send').click({ trial: true });
			expect(await page.locator('textarea').inputValue()).to.equal('');
			expect(await page.getByRole('alert').count()).to.equal(0);
		});

		it('keeps a reply that was cut off, and its failure, where they happened', async () => {
			const half = completion({ role: 'assistant', content: '| a | b |\n|---|---|\n| 1 | 2' }, 'length');
			team.nextTurns.push({ raw: half });
			const { session_id } = await team.as('ann').converse('A table, please');
			await team.as('ann').converse(team.play('Never mind', 'Very well'), session_id);
			const page = await team.open('ann', `#/conversations/${session_id}`);
			await page.sees('Very well');
			const parts = await page.locator('.transcript > *').allInnerTexts();
			expect(parts).to.have.length(5);
			expect(parts[1]).to.include('Incomplete');
			expect(parts[2]).to.include('cut off');
		});

		it("says what it waits for, words a server's failure, and retries", async () => {
			const page = await team.open('ann');
			team.nextTurns.push({ status: 429, headers: { 'retry-after-ms': '1500' }, raw: 'slow down' }, { hang: true });
			await ask(page, 'Are you there?');
			await page.sees('is limiting requests');
			await page.sees('Waiting for the model');
			await page.button('Cancel the run').click();
			await page.sees('The run was cancelled');

			const gateway = { status: 502, type: 'text/html', raw: '<html><h1>Bad gateway</h1></html>' };
			team.nextTurns.push(...Array(20).fill(gateway));
			await page.button('Retry').click();
			await page.sees('The model’s server is not working');
			expect(await page.textOf('article')).not.to.include('<html>');
			await expectUsable(page);
			team.nextTurns.splice(0, Infinity, 'Here at last');
			await page.button('Retry').click();
			await page.sees('Here at last');
			expect(await page.getByText('Retried').count()).to.equal(2);
		});

		it('does not show a run that used up its turns as a success', async () => {
			const turns = Array(6).fill([fetchOf(team.web.url)]);
			const { session_id } = await team.as('ann').converse(team.play('Keep looking', ...turns));
			const page = await team.open('ann', `#/conversations/${session_id}`);
			for (const place of ['article .meta', '.rows [aria-current]']) await page.sees('Unfinished', `${place} .warn`);
			await page.button('Retry').waitFor();
		});
	});
}
