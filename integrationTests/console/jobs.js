import { expect } from 'chai';
import { waitFor } from '../../examples/scratchHarper.ts';
import { call } from '../../unitTests/agent/support/scriptedModel.js';
import { expectUsable } from './browser.js';

const TABLE = { database: 'crm', table: 'company' };

export function jobs(team) {
	const { client } = team.world;
	const cities = async () => {
		const rows = await client.call('search_by_id', { ...TABLE, ids: [1, 2, 3], get_attributes: ['city'] });
		return rows.map(({ city }) => city ?? null);
	};

	describe('jobs', () => {
		before(async () => {
			const records = [
				{ id: 1, website: `${team.web.url}/acme` },
				{ id: 2, website: `${team.web.url}/dead` },
				{ id: 3, website: `${team.web.url}/known`, city: 'Oslo' },
			];
			await client.call('create_table', { ...TABLE, primary_key: 'id' });
			await client.call('insert', { ...TABLE, records });
		});

		it('tries a job without writing, cancels a run, runs it, and shows each row with its source or cause', async () => {
			const sources = [{ field: 'city', url: `${team.web.url}/acme`, quote: 'A page' }];
			const answer = [call('answer', { value: { city: 'Denver' }, sources })];
			const page = await team.open('admin', '#/jobs/enrich');
			const countsAre = (counts) =>
				waitFor('the counts', async () => String(await page.locator('.tiles strong').allTextContents()) === counts);
			await countsAre('0,1,0,2');

			team.nextTurns.push(answer);
			await page.button('Dry run…').click();
			await page.getByLabel('The most rows').fill('1');
			await page.button('Start').click();
			await page.sees('city: Denver', '.record');
			await page.sees('met its cap');
			expect(await cities()).to.deep.equal([null, null, 'Oslo']);

			team.nextTurns.push({ hang: true });
			await page.button('Run…').click();
			await page.button('Start').click();
			await waitFor('the model to be asked', () => team.nextTurns.length === 0);
			await page.button('Cancel the run').click();
			await page.sees('was cancelled');

			team.nextTurns.push(answer);
			await page.button('Run…').click();
			await page.button('Start').click();
			await countsAre('1,1,1,0');
			expect(await cities()).to.deep.equal(['Denver', null, 'Oslo']);
			await page.getByLabel('Rows to show').selectOption('failed');
			await page.locator('.record:only-child summary', { hasText: 'Row 2' }).click();
			await page.sees('fetch_failed', '.record');
			await page.getByLabel('Rows to show').selectOption('done');
			await page.locator('.record:only-child summary', { hasText: 'Row 1' }).click();
			await page.sees('A page', '.record blockquote');
			await expectUsable(page);
			await page.link('Open its task').click();
			await page.sees('Denver', '.call pre');
			expect(await page.locator('article textarea').count()).to.equal(0);
			await page.link('Its job').click();
			await page.sees('A page', '.record blockquote');
		});

		it('says why a job cannot run, and offers no start', async () => {
			const page = await team.open('admin', '#/jobs/lost');
			await page.sees('crm.missing', 'article .notice');
			expect(await page.locator('.detail button:visible').count()).to.equal(0);
			await page.go('#/jobs/other');
			await page.sees('There is no such job');
		});
	});
}
