import { Parser } from 'htmlparser2';
import sanitizeHtml from 'sanitize-html';
import TurndownService from 'turndown';
import { compare } from './compare.ts';
import { callTool, guardedTool } from './guardedTool.ts';
import { bareDispatch } from './peers.ts';
import { atLeast, duration, type Finding } from './report.ts';
import { offerPage, type Resource } from './site.ts';

type Reader = (url: string) => Promise<string>;

/** Short of all, because the readers differ on hidden elements, form controls and where a word ends. */
const LEAST_SHARE_OF_WORDS = 0.9;

const tool = guardedTool();
const turndown = new TurndownService({ headingStyle: 'atx', codeBlockStyle: 'fenced' });
const SANITIZING = { allowedTags: [...sanitizeHtml.defaults.allowedTags, 'img'] };

const withTool: Reader = async (url) => (await callTool(tool, url)).body;

// The peers download with the fastest client, so that the tool gains nothing from its transport.
const withTurndown: Reader = async (url) => turndown.turndown(sanitizeHtml((await bareDispatch(url)).body, SANITIZING));

const withParser: Reader = async (url) => {
	let text = '';
	let shown = true;
	new Parser({
		onopentagname: (name) => (shown = name !== 'script' && name !== 'style'),
		onclosetag: () => (shown = true),
		ontext: (piece) => (text += shown ? piece : ''),
	}).end((await bareDispatch(url)).body);
	return text;
};

/** A link within the page repeats the query, which is new for each request. */
async function readAnew(read: Reader, resource: Resource): Promise<string> {
	const url = resource();
	return (await read(url)).replaceAll(new URL(url).search, '');
}

function wordsOf(text: string): Set<string> {
	return new Set(text.match(/\p{L}{3,}/gu));
}

/** Checks that a reader keeps each page's words, and then that it gives the same text every time. */
async function verified(read: Reader, resources: readonly Resource[]): Promise<() => Promise<void>> {
	const expected = new Map<Resource, string>();
	for (const resource of resources) {
		const text = await readAnew(read, resource);
		const wanted = [...wordsOf(await withParser(resource()))];
		const found = wordsOf(text);
		const share = wanted.filter((word) => found.has(word)).length / wanted.length;
		if (!(share >= LEAST_SHARE_OF_WORDS)) throw new Error(`${read.name} kept ${share} of a page's words`);
		expected.set(resource, text);
	}
	return async () => {
		for (const [resource, text] of expected) {
			if ((await readAnew(read, resource)) !== text) throw new Error(`${read.name} read a page in two ways`);
		}
	};
}

export async function* markdown(pages: readonly string[]): AsyncGenerator<Finding> {
	const resources: Resource[] = [];
	for (const page of pages) resources.push(await offerPage(page));
	const times = await compare(
		{
			turndown: await verified(withTurndown, resources),
			parser: await verified(withParser, resources),
			tool: await verified(withTool, resources),
		},
		{ rounds: 9, warmUpRounds: 2, calls: 1 }
	);
	for (const [peer, time, target] of [
		['sanitize-html with turndown', times.turndown, atLeast(6)],
		['a bare htmlparser2 parse', times.parser, undefined],
	] as const) {
		const measured = `${duration(times.tool)} and ${duration(time)}`;
		yield { work: `Speed to markdown, beside ${peer}`, measured, figure: time / times.tool, unit: '×', target };
	}
}
