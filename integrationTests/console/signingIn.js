import { expect } from 'chai';
import { fetchOf } from '../../unitTests/agent/support/scriptedModel.js';
import { expectUsable, onNext, signIn } from './browser.js';

export function signingIn(team) {
	const { world, PASSWORD } = team;
	const screensOf = (page) => page.locator('nav a > span:first-of-type').allTextContents();

	describe('signing in', () => {
		it('comes from /agent too, loads only its own files, and stores nothing in the browser', async () => {
			const [urls, responses] = [[], []];
			const page = await team.open();
			page.on('request', (request) => urls.push(request.url()));
			page.on('response', (response) => responses.push(response));
			await page.goto(`${world.harper.url}/agent#/log`);
			expect(page.url()).to.equal(`${world.harper.url}/agent/#/log`);
			await expectUsable(page);
			await signIn(page, 'sue', PASSWORD);
			await page.sees('Nothing has been fetched yet');
			expect(urls.filter((url) => !url.startsWith(`${world.harper.url}/agent`))).to.include(`${world.harper.url}/`);
			expect(new Set(urls.map((url) => new URL(url).origin))).to.have.keys(world.harper.url);
			for (const response of responses) expect(await response.headerValue('set-cookie')).to.equal(null);
			expect(await page.context().storageState({ indexedDB: true })).to.deep.equal({ cookies: [], origins: [] });
			expect(await page.evaluate(() => sessionStorage.length)).to.equal(0);
			await page.reload();
			await page.button('Sign in').waitFor();
		});

		it('sends no cookie that the browser has for Harper', async () => {
			const page = await team.open(undefined, '', (fresh) =>
				fresh.context().addCookies([{ name: 'studio', value: 'session', url: world.harper.url }])
			);
			const sent = page.waitForRequest((request) => request.method() === 'POST');
			await signIn(page, 'bob', PASSWORD);
			expect(await (await sent).allHeaders()).not.to.have.property('cookie');
		});

		it('has the browser refuse text as HTML, another server, and a frame', async () => {
			const page = await team.open();
			// What the policy blocks here is no fault.
			page.faults = [];
			const outcomes = await page.evaluate(
				(url) =>
					Promise.allSettled([
						Promise.resolve().then(() => (document.body.innerHTML = '<b></b>')),
						fetch(url, { mode: 'no-cors' }),
						Object.assign(new Image(), { src: url }).decode(),
					]).then((all) => all.map(({ status }) => status)),
				team.elsewhere.url
			);
			expect(outcomes).to.deep.equal(['rejected', 'rejected', 'rejected']);
			await page.goto(team.web.url);
			await page.setContent(`<iframe src="${world.harper.url}/agent/"></iframe>`);
			expect(page.frames()[1].url()).to.match(/^chrome-error:/);
		});

		it('refuses a wrong password, though Harper trusts this address, and then takes the right one', async () => {
			const page = await team.open();
			await signIn(page, 'admin', 'wrong');
			await page.sees('The username or password is wrong');
			await signIn(page, ' bob ', PASSWORD);
			await page.sees('Nothing is waiting');
			expect(await page.textOf('.who bdi')).to.equal('bob');
			await page.button('Sign out').click();
			expect(await page.getByLabel('Password').inputValue()).to.equal('');
		});

		it('offers each role its own screens', async () => {
			const expected = {
				admin: ['Approvals', 'Conversations', 'Jobs', 'Fetch log', 'Usage', 'Policy'],
				ann: ['Conversations'],
				bob: ['Approvals'],
				sue: ['Fetch log', 'Usage'],
				guest: [],
			};
			for (const [user, screens] of Object.entries(expected)) {
				const page = await team.open(user, '#/policy');
				expect(await screensOf(page), user).to.deep.equal(screens);
				await page.sees({ admin: 'In force', guest: 'has no access' }[user] ?? 'Your role cannot open Policy');
				await page.go('#/%/%');
				await page.sees(user === 'guest' ? 'has no access' : 'There is no such page');
				await page.close();
			}
		});

		it('follows a change of role', async () => {
			await team.addUser('moved', 'leads');
			const page = await team.open('moved');
			await world.client.call('alter_user', { username: 'moved', role: 'security' });
			await page.sees('Your role cannot open Approvals');
			expect(await screensOf(page)).to.deep.equal(['Fetch log', 'Usage']);
		});

		it('asks again when the token has expired, and goes on with what was typed', async () => {
			const { id } = await team.waiting([fetchOf(team.web.url)]);
			const page = await team.open(undefined, `#/approvals/${id}`);
			const briefly = (route) => route.continue({ postData: { ...route.request().postDataJSON(), expires_in: '4s' } });
			await page.route(`${world.harper.url}/`, briefly, { times: 1 });
			await signIn(page, 'bob', PASSWORD);
			await page.button('Deny').click({ trial: true });
			await page.getByLabel('Note').fill('Half a thought');
			await page.sees('Your sign-in has ended');
			await expectUsable(page);
			await page.keyboard.type(`${PASSWORD}\n`);
			await page.button('Deny').click();
			await page.sees('Note: Half a thought');
		});

		it('ends an open tab when its user is made inactive, as for a lost phone', async () => {
			await team.addUser('robbed', 'leads');
			const page = await team.open('robbed');
			await world.client.call('alter_user', { username: 'robbed', active: false });
			await page.sees('Your sign-in has ended');
			await page.button('Sign in as someone else').click();
			await signIn(page, 'bob', PASSWORD);
			await page.sees('Nothing is waiting');
		});

		it("replaces the user's refresh token, as the docs say, and leaves their operation tokens alone", async () => {
			const tokens = await world.client.call('create_authentication_tokens', { username: 'sue', password: PASSWORD });
			// Tokens that are made in the same second are the same.
			await new Promise((resolve) => setTimeout(resolve, 1000));
			await team.open('sue');
			const statusWith = async (operation, token) =>
				(await world.harper.operate({ operation }, `Bearer ${token}`)).status;
			expect(await statusWith('get_agent_access', tokens.operation_token)).to.equal(200);
			expect(await statusWith('refresh_operation_token', tokens.refresh_token)).to.equal(401);
		});

		it('says when Harper has gone silent', async () => {
			const page = await team.open('sue');
			const held = await new Promise((resolve) => void onNext(page, 'get_agent_access', resolve));
			await page.clock.setSystemTime(Date.now() + 10_000);
			await page.sees('Slow connection', 'header');
			await held.continue();
			await page.sees('Agent on');
		});

		it('says when Harper cannot be reached, moves nothing for it, and recovers by itself', async () => {
			const page = await team.open('sue', '#/usage');
			await page.sees('Agent on');
			const before = await page.locator('h1').boundingBox();
			await page.context().setOffline(true);
			await page.sees('No connection', 'header');
			expect(await page.locator('h1').boundingBox()).to.deep.equal(before);
			await page.go('#/log?host=a.test');
			await page.getByRole('alert').waitFor();
			await expectUsable(page);
			await page.context().setOffline(false);
			await page.sees('No call matches');
			await page.sees('Agent on');
			expect(await page.locator('[role=alert], .banner').count()).to.equal(0);
		});
	});
}
