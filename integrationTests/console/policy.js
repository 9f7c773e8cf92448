import { expect } from 'chai';
import { fetchOf } from '../../unitTests/agent/support/scriptedModel.js';
import { expectUsable, onNext } from './browser.js';

export function policy(team) {
	const { client } = team.world;

	async function verdictOn(page, url) {
		await page.getByLabel('URL', { exact: true }).fill(url);
		await page.button('Check').click();
		return page.textOf('[aria-live] .notice');
	}

	describe('the policy', () => {
		it('shows what is in force, and gives the verdict that a run gets, without sending', async () => {
			const { web, elsewhere } = team;
			const page = await team.open('admin', '#/policy');
			await page.sees(`Set by ${(await client.call('get_agent_config')).httpFetchSource}`);
			await page.sees(web.host, '.chips');
			expect(await verdictOn(page, web.url))
				.to.match(/^Allowed/)
				.and.include(`admitted by ${web.host}`);
			expect(await verdictOn(page, elsewhere.url)).to.match(/^Refused[^]*allow-list/);
			await page.getByLabel('has read').selectOption('confidential');
			expect(await verdictOn(page, web.url)).to.match(/^Needs approval/);
			await page.getByLabel('typed in the prompt').check();
			expect(await verdictOn(page, web.url)).to.match(/^Allowed/);
			await page.getByLabel('Method').selectOption('DELETE');
			expect(await verdictOn(page, web.url)).to.match(/^Needs approval/);
			expect(team.seen).to.deep.equal([]);
			await expectUsable(page);
		});

		it('stops the agent after asking, though an earlier stop hangs, and resumes it', async () => {
			const { session_id } = await team.waiting([fetchOf(`${team.web.url}/held`)]);
			const [page, ann] = [await team.open('admin', '#/policy'), await team.open('ann')];
			await page.button('Stop the agent…').click();
			await page.keyboard.press('Escape');
			await onNext(page, 'set_agent_config', () => {});
			await page.button('Stop the agent…').click();
			await page.button('Stop now').click();
			await page.sees('Stopping…');
			expect((await client.session(session_id)).status).to.equal('awaiting_approval');
			await page.button('Stop the agent…').click();
			await page.button('Stop now').click();
			await page.sees('has stopped');
			expect((await client.session(session_id)).status).to.equal('aborted');
			expect(await verdictOn(page, team.web.url)).to.match(/^Stopped/);
			await expectUsable(page);

			await ann.sees('Stopped by admin', 'header');
			await ann.locator('textarea').fill('Are you there?');
			await ann.button('Send').click();
			await ann.sees('The prompt was not taken');
			await page.button('Resume…').click();
			await page.button('Resume now').click();
			await page.sees('Agent on');
			await ann.button('Send').click();
			await ann.sees('Are you there?', '.message');
		});

		it('follows a restart, charts what reportOnly waives, and says why fetching is off', async () => {
			const page = await team.open('admin', '#/policy');
			await team.boot({ reportOnly: true, publicOnly: false });
			await page.sees('The policy only reports');
			const { session_id } = await client.converse(team.play('Waive it', [team.READ], [fetchOf(team.web.url)]));
			await page.go(`#/log?session_id=${session_id}`);
			await page.locator('.bar .waived').waitFor();
			expect(await page.locator('.chart tbody td').allTextContents()).to.deep.equal(['0', '1', '0']);

			await page.go('#/policy');
			await team.boot({}, { AGENT_HTTPFETCH: 'false' });
			await page.sees(/turned off by .*AGENT_HTTPFETCH/);
			await expectUsable(page);
		});
	});
}
