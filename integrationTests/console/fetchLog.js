import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { openApproval } from '../../unitTests/agent/support/agentClient.js';
import { fetchOf } from '../../unitTests/agent/support/scriptedModel.js';
import { expectUsable } from './browser.js';

export function fetchLog(team) {
	const { client } = team.world;
	const totalsOf = (page) => page.locator('.tiles strong').allTextContents();
	const countIs = (page, total) =>
		page.locator('.tiles li:first-child').getByText(String(total), { exact: true }).waitFor();

	describe('the fetch log', () => {
		before(async () => {
			await team.addUser('eve', 'staff');
			const calls = Array.from({ length: 55 }, (_, index) => fetchOf(`${team.web.url}/${index}`));
			await team.as('eve').converse(team.play('Fetch a lot', [...calls, fetchOf(`${team.web.url}/away`)]));
		});

		it('counts, charts, pages, filters by its address, and shows the hops', async () => {
			const { web, elsewhere } = team;
			const page = await team.open('sue', '#/log?user=eve');
			const records = page.locator('.record');
			await page.sees('Requests by host');
			expect(await totalsOf(page)).to.deep.equal(['56', '56', '55', '1']);
			const cells = await page.locator('.chart tbody tr > *').allTextContents();
			expect(cells).to.deep.equal([web.host, '56', '0', elsewhere.host, '0', '1']);
			const widthOf = async (kind) => (await page.locator(`.bar .${kind}`).boundingBox()).width;
			expect((await widthOf('allowed')) / (await widthOf('refused'))).to.be.closeTo(56, 1);

			expect(await records.count()).to.equal(50);
			await page.button('Show older calls').click();
			await records.nth(55).waitFor();

			await page.getByLabel('Decision').selectOption('refused');
			await page.getByLabel(/^Sent/).selectOption('true');
			await page.button('Search').click();
			await countIs(page, 1);
			expect(page.url()).to.match(/#\/log\?decision=refused&user=eve&sent=true$/);
			await records.locator('summary').click();
			const hops = await page.locator('.hops li').allInnerTexts();
			expect(hops[0]).to.include(`GET ${web.url}/away`).and.include('Status 302');
			expect(hops[1]).to.include(`GET ${elsewhere.url}/`).and.include('No response');
			await page.sees('not on the allow-list', '.record');
			await expectUsable(page);

			await page.goBack();
			await records.nth(55).waitFor();
			await page.link(elsewhere.host).click();
			await countIs(page, 1);
			expect(await page.getByLabel('Host', { exact: true }).inputValue()).to.equal(elsewhere.host);
		});

		it('hands over the same calls by a link and as CSV, though more have come, and one call by its own link', async () => {
			const page = await team.open('sue', '#/log?user=eve&since=1h');
			await page.waitForURL(/since=\d{13}/);
			await countIs(page, 56);
			await team.as('eve').converse(team.play('One more', [fetchOf(`${team.web.url}/later`)]));
			await page.button('Show newer').waitFor();
			const [download] = await Promise.all([page.waitForEvent('download'), page.button('Export as CSV').click()]);
			const lines = readFileSync(await download.path(), 'utf8')
				.trim()
				.split('\r\n');
			expect(lines).to.have.length(57);

			const other = await team.open('admin', await page.copy(page.button('Copy link')));
			await countIs(other, 56);
			await other.locator('.record summary').nth(1).click();
			await other.goto(await other.copy(other.button('Copy a link to this record')));
			await other.locator('.tiles').waitFor({ state: 'detached' });
			await other.sees(`${team.web.url}/54`, '.hops');
			expect(await other.locator('.record').count()).to.equal(1);
			await page.button('Show newer').click();
			await countIs(page, 57);
		});

		it('takes a time in the zone that it shows, and names it', async () => {
			const page = await team.open('sue', '#/log');
			await page.sees('Asia/Tokyo');
			await page.getByLabel('Until').fill('2020-01-01T09:00');
			await page.button('Search').click();
			await page.sees('No call matches');
			expect(page.url()).to.match(new RegExp(`until=${Date.UTC(2020, 0, 1)}$`));
			await page.go('#/log?until=2021-01-01');
			await page.waitForURL(/until=\d{13}/);
			expect(await page.getByLabel('Until').inputValue()).to.equal('2021-01-01T09:00');
		});

		it('shows no calls for a link whose filter is bad', async () => {
			const page = await team.open('sue', '#/log');
			const links = {
				'hots=a.test': 'hots',
				'decision=maybe': 'decision',
				'since=soon': 'since',
				'user=a&user=b': 'user',
				'sent=1': 'sent',
			};
			for (const [query, name] of Object.entries(links)) {
				await page.go(`#/log?${query}`);
				await page.sees(name, '[role=alert]');
				expect(await page.locator('.record').count(), query).to.equal(0);
			}
		});

		it('finds what one approver approved and denied', async () => {
			await team.addUser('judge', 'leads');
			const turns = [[team.READ], [fetchOf(`${team.web.url}/yes`)], [fetchOf(`${team.web.url}/no`)]];
			let row = await team.as('eve').converse(team.play('Ask twice', ...turns));
			for (const approved of [true, false]) {
				const fields = { session_id: row.session_id, approval_id: openApproval(row).id, approved };
				await team.as('judge').call('approve_agent_action', fields);
				row = await client.settled(row.session_id);
			}
			const page = await team.open('sue', '#/log?approver=judge');
			await countIs(page, 2);
			expect(await page.textOf('.record summary')).to.match(/Denied by judge/);
			await page.getByLabel(/^Approved/).selectOption('true');
			await page.button('Search').click();
			await countIs(page, 1);
			await page.sees('Allowed', '.record');
		});
	});
}
