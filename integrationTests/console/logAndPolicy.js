import { expect } from 'chai';
import { fetchOf } from '../../unitTests/agent/support/scriptedModel.js';
import { expectUsable } from './browser.js';

export function logAndPolicy(team) {
	const { client } = team.world;

	describe('the fetch log', () => {
		it('charts, pages, filters by its address, and shows the hops', async () => {
			const { web, elsewhere } = team;
			await team.addUser('eve', 'staff');
			const calls = Array.from({ length: 55 }, (_, index) => fetchOf(`${web.url}/${index}`));
			await team.as('eve').converse(team.play('Fetch a lot', [...calls, fetchOf(`${web.url}/away`)]));
			const page = await team.open('sue', '#/log?user=eve');
			const records = page.locator('.record');
			await page.sees('Requests by host');
			const cells = await page.locator('.chart tbody tr > *').allTextContents();
			expect(cells).to.deep.equal([web.host, '56', '0', elsewhere.host, '0', '1']);
			const widthOf = async (kind) => (await page.locator(`.bar .${kind}`).boundingBox()).width;
			expect((await widthOf('allowed')) / (await widthOf('refused'))).to.be.closeTo(56, 1);

			expect(await records.count()).to.equal(50);
			await page.button('Show older calls').click();
			await page.button('Show older calls').waitFor({ state: 'hidden' });
			expect(await records.count()).to.equal(56);

			await page.getByLabel('Decision').selectOption('refused');
			await page.button('Search').click();
			await records.nth(1).waitFor({ state: 'detached' });
			expect(page.url()).to.match(/#\/log\?decision=refused&user=eve$/);
			await records.locator('summary').click();
			const hops = await page.locator('.hops li').allInnerTexts();
			expect(hops[0]).to.include(`GET ${web.url}/away`).and.include('Status 302');
			expect(hops[1]).to.include(`GET ${elsewhere.url}/`).and.include('No response');
			await page.sees('Requests by host');
			await expectUsable(page);

			await page.goBack();
			await records.nth(49).waitFor();
			await page.button(elsewhere.host).click();
			await records.nth(1).waitFor({ state: 'detached' });
			expect(await page.getByLabel('Host', { exact: true }).inputValue()).to.equal(elsewhere.host);
			await page.getByLabel('Since').fill('yesterday-ish');
			await page.keyboard.press('Enter');
			await page.sees('since must be');
		});
	});

	describe('the policy', () => {
		it('shows what is in force, and judges a URL without sending it', async () => {
			const page = await team.open('admin', '#/policy');
			await page.sees(`Set by ${(await client.call('get_agent_config')).httpFetchSource}`);
			await page.sees(team.web.host, '.chips');
			const verdictOn = async (url, verdict) => {
				await page.getByLabel('URL', { exact: true }).fill(url);
				await page.button('Check').click();
				await page.sees(verdict, '.notice strong');
			};
			await verdictOn(team.web.url, 'Allowed');
			await verdictOn(team.elsewhere.url, 'Refused');
			await page.getByLabel('After a confidential read').check();
			await verdictOn(team.web.url, 'Needs approval');
			expect(team.seen).to.deep.equal([]);
			await expectUsable(page);
		});

		it('stops the agent after asking, and resumes it', async () => {
			const { session_id } = await team.waiting([fetchOf(`${team.web.url}/held`)]);
			const [page, ann] = [await team.open('admin', '#/policy'), await team.open('ann')];
			await page.button('Stop the agent…').click();
			await page.keyboard.press('Escape');
			expect((await client.session(session_id)).status).to.equal('awaiting_approval');
			await page.button('Stop the agent…').click();
			await page.button('Stop now').click();
			await page.sees('Agent stopped');
			expect((await client.session(session_id)).status).to.equal('aborted');

			await ann.getByRole('textbox').fill('Are you there?');
			await ann.button('Send').click();
			await ann.sees('The prompt was not sent');
			await page.button('Resume on this node').click();
			await page.sees('Agent on');
			await ann.button('Send').click();
			await ann.sees('Are you there?', '.message');
		});
	});
}
