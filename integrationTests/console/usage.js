import { expect } from 'chai';
import { expectUsable } from './browser.js';

export function usage(team) {
	describe('usage', () => {
		it("charts an auditor's report by day, and breaks it down", async () => {
			await team.addUser('spender', 'staff');
			for (const prompt of ['One', 'Two']) await team.as('spender').converse(prompt);
			const { total } = await team.as('sue').call('get_agent_usage');
			const page = await team.open('sue', '#/usage');
			const row = page.locator('.chart tr', { hasText: 'spender' });
			await row.waitFor();
			expect(await row.locator('td').allTextContents()).to.deep.equal(['36', '2']);
			const tokens = total.promptTokens + total.completionTokens + total.estimatedTokens;
			expect(await page.textOf('.tiles strong')).to.equal(tokens.toLocaleString('en'));
			expect(await page.locator('.plot span').count()).to.equal(30);
			expect((await page.locator('.plot i').last().boundingBox()).height).to.be.above(1);
			await expectUsable(page);

			await page.link('7 days').click();
			await page.locator('.plot span').nth(7).waitFor({ state: 'detached' });
			await page.getByRole('link', { name: 'Job', exact: true }).click();
			await page.sees('Outside any job');
			expect(page.url()).to.match(/#\/usage\?days=7&by=job$/);
			await page.go('#/usage?by=colour');
			await page.getByRole('alert').waitFor();
		});
	});
}
