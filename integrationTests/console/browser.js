import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'chai';

export const CHROMIUM = (process.env.PATH ?? '')
	.split(delimiter)
	.map((folder) => join(folder, 'chromium'))
	.find(existsSync);

export const PHONE = { width: 360, height: 720 };
export const DESKTOP = { width: 1280, height: 800 };

export async function launch() {
	const { chromium } = await import('playwright-core');
	const args = [
		// It can reach nothing but 127.0.0.1, whatever a page asks for.
		'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
		'--no-proxy-server',
		'--disable-background-networking',
		'--disable-component-update',
		'--disable-sync',
		'--disable-quic',
		'--disable-gpu',
	];
	return chromium.launch({ executablePath: CHROMIUM, args });
}

/** A page with a profile of its own. Its `faults` are script errors, dialogs, and what its policy had to block. */
export async function newPage(browser, options = {}) {
	const page = await browser.newPage({
		viewport: DESKTOP,
		reducedMotion: 'reduce',
		timezoneId: 'Asia/Tokyo',
		...options,
	});
	const faults = [];
	page.setDefaultTimeout(20_000);
	// tsx names functions with this helper, also those that are sent to the page.
	await page.addInitScript('globalThis.__name = (value) => value');
	// The pauses between polls, which begin at 2 s, are cut to a tenth.
	await page.addInitScript(() => {
		const wait = setTimeout;
		globalThis.setTimeout = (work, ms) => wait(work, ms >= 2000 ? ms / 10 : ms);
	});
	page.on('pageerror', (error) => faults.push(error.stack));
	page.on('dialog', (dialog) => faults.push(`a dialog: ${dialog.message()}`) && void dialog.dismiss());
	page.on('console', (line) => /Content Security Policy|Trusted/.test(line.text()) && faults.push(line.text()));
	return Object.assign(page, {
		faults,
		button: (name) => page.getByRole('button', { name, exact: true }),
		link: (name) => page.getByRole('link', { name }),
		/** Settles when the text is in view. */
		sees: (text, within = 'body') => page.locator(within).getByText(text).filter({ visible: true }).first().waitFor(),
		textOf: (selector) => page.locator(selector).first().innerText(),
		/** Presses a button, and gives what it put on the clipboard. */
		async copy(button) {
			await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
			await button.click();
			await page.sees('Copied');
			return page.evaluate(() => navigator.clipboard.readText());
		},
		go: (hash) => page.evaluate((address) => void (location.hash = address), hash),
	});
}

export async function signIn(page, username, password) {
	await page.getByLabel('Username').fill(username);
	await page.getByLabel('Password').fill(password);
	await page.keyboard.press('Enter');
}

/** Hands the page's next call of that operation to `handle(route)`. */
export function onNext(page, operation, handle) {
	let taken = false;
	return page.route(/:\d+\/$/, (route) => {
		if (taken || route.request().postDataJSON().operation !== operation) return route.fallback();
		taken = true;
		return handle(route);
	});
}

/** Harper gets the request, and the page gets no answer. */
export async function loseReply(route) {
	await route.fetch();
	await route.abort();
}

export async function middleOf(locator) {
	const { x, y, width, height } = await locator.boundingBox();
	return [x + width / 2, y + height / 2];
}

export function isInView(locator) {
	return locator.evaluate((element) => {
		const { x, y, width, height } = element.getBoundingClientRect();
		return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
	});
}

/** Changes the replies to the page's operations. `change(request, reply)` may give undefined to leave one alone. */
export function rewriteReplies(page, change) {
	return page.route(/:\d+\/$/, async (route) => {
		try {
			const response = await route.fetch();
			const reply = await response.json();
			await route.fulfill({ response, json: change(route.request().postDataJSON(), reply) ?? reply });
		} catch {
			// The page closed during a long poll.
		}
	});
}

/** It runs in the page. */
function usabilityFaults() {
	const luminance = (colour) =>
		colour
			.match(/[\d.]+/g)
			.slice(0, 3)
			.map((value) => (value / 255 <= 0.04045 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4))
			.reduce((sum, value, index) => sum + value * [0.2126, 0.7152, 0.0722][index], 0.05);
	const groundOf = (element) => {
		const colour = getComputedStyle(element).backgroundColor;
		return colour === 'rgba(0, 0, 0, 0)' ? groundOf(element.parentElement) : colour;
	};
	const faults = [];
	for (const element of document.body.querySelectorAll('*')) {
		if (element.labels?.length === 0 && !element.ariaLabel && element.localName !== 'button')
			faults.push(`no label: ${element.outerHTML}`);
		const hasText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
		if (!hasText || !element.checkVisibility()) continue;
		const [dark, light] = [getComputedStyle(element).color, groundOf(element)].map(luminance).sort((a, b) => a - b);
		if (light / dark < 4.5) faults.push(`contrast ${light / dark}: ${element.textContent.slice(0, 40)}`);
	}
	if (document.documentElement.scrollWidth > innerWidth) faults.push('the page is wider than the window');
	return faults;
}

/** Labels, WCAG's contrast for text, and no sideways scrolling: at both widths, and in both schemes. */
export async function expectUsable(page) {
	for (const viewport of [PHONE, DESKTOP]) {
		await page.setViewportSize(viewport);
		for (const colorScheme of ['dark', 'light']) {
			await page.emulateMedia({ colorScheme });
			expect(await page.evaluate(usabilityFaults), `${viewport.width} ${colorScheme}`).to.deep.equal([]);
		}
	}
}
