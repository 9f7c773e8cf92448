import { expect } from 'chai';
import { call, fetchOf } from '../../unitTests/agent/support/scriptedModel.js';
import { isInView, PHONE } from './browser.js';

export function place(team) {
	describe("a person's place", () => {
		it('stays in a list when a low row is opened, at both sizes', async () => {
			for (let index = 0; index < 12; index++) await team.waiting([fetchOf(`${team.web.url}/${index}`)]);
			const page = await team.open('bob');
			const row = page.locator('.rows a').nth(11);
			await row.scrollIntoViewIfNeeded();
			const wide = await row.boundingBox();
			await row.click();
			await page.sees(`${team.web.url}/11`);
			expect(await row.boundingBox()).to.deep.equal(wide);

			await page.setViewportSize(PHONE);
			await page.link('All approvals').click();
			await row.click({ trial: true });
			const narrow = await row.boundingBox();
			await row.click();
			await page.link('All approvals').click();
			expect(await row.boundingBox()).to.deep.equal(narrow);
		});

		it('stays in a conversation, with what was typed, across a side conversation and another screen', async () => {
			const urls = Array.from({ length: 12 }, (_, index) => `${team.web.url}/${index}`);
			const long = Array.from({ length: 40 }, (_, index) => `Line ${index}`).join('\n\n');
			const { client } = team.world;
			const { session_id } = await client.converse(team.play('At length', long));
			await client.converse(team.play('Look them up', [call('browse', { urls, task: 'Find the city' })]), session_id);
			const page = await team.open('admin', `#/conversations/${session_id}`, (fresh) => fresh.setViewportSize(PHONE));
			await page.locator('.sides li').nth(11).waitFor();
			await page.locator('textarea').fill(team.play('And so?', 'That is all'));
			const side = page.locator('.sides a').nth(9);
			await side.click({ trial: true });
			const before = await side.boundingBox();
			await side.click();
			await page.link('Its fetch log').click();
			await page.getByRole('heading', { name: 'Fetch log' }).waitFor();
			await page.evaluate(() => history.go(-2));
			expect(await side.boundingBox()).to.deep.equal(before);

			await page.button('Send').click();
			await page.sees('That is all');
			expect(await isInView(page.getByText('That is all'))).to.equal(true);
		});
	});
}
