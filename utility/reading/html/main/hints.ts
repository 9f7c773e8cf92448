import { names } from '../elements.ts';
import type { Attributes } from '../tokenize.ts';

/** What an element's name, role, class and id say about it, a bit each. */
export const Hint = {
	/** Navigation or a footer, by the standard's own names. */
	landmark: 1,
	boilerplate: 2,
	/** Beside the content on most pages, and the content itself on some. */
	aside: 4,
	comments: 8,
	header: 16,
	main: 32,
	article: 64,
	articleBody: 128,
	thread: 256,
	/** Who wrote it and when. */
	byline: 512,
	/** Boilerplate when it is small. A large one, such as `search-results`, is something else. */
	control: 1024,
	// What a box is by its own name.
	title: 2048,
	heading: 4096,
	code: 8192,
	table: 16_384,
} as const;

/** Above the bits, a number stands for the word that spoke against the element. */
const WORD_SHIFT = 16;
export const wordOf = (hints: number): number => hints >> WORD_SHIFT;
const AGAINST = Hint.boilerplate | Hint.aside;

let wordCount = 0;
function table(rows: Partial<Record<keyof typeof Hint, string>>): Map<string, number> {
	const entries = Object.entries(rows).flatMap(([name, words]) => {
		const hint = Hint[name as keyof typeof Hint];
		return words.split(' ').map((word) => [word, hint | (hint & AGAINST ? ++wordCount << WORD_SHIFT : 0)] as const);
	});
	return new Map(entries);
}

const BY_NAME_OR_ROLE = table({
	landmark: 'nav navigation footer contentinfo banner search dialog alertdialog menubar toolbar tooltip',
	boilerplate: 'button select noscript',
	aside: 'aside complementary form figcaption',
	header: 'header',
	main: 'main',
	article: 'article',
});

const BY_WORD = table({
	boilerplate:
		'nav navbar navigation sidenav menu submenu footer breadcrumb breadcrumbs topbar masthead toolbar pagination pager ' +
		'cookie cookies consent gdpr modal popup share sharing social newsletter subscribe login signup ' +
		'ads advert advertisement sponsored related recommended recommendations trending signature',
	aside:
		'sidebar promo cta toc tags categories filter filters facets sort actions buttons sticky overlay ' +
		'avatar reactions vote feedback credit copyright disclaimer',
	control: 'skip sr visually reader search btn button badge logo loading ad caption',
	byline: 'author byline meta',
	comments: 'comment comments respond reviews',
	thread: 'forum thread topic discussion issue',
});

const ARTICLE_BODY = /(?:article|post|entry|story|blog|markdown)[-_]{0,2}(?:body|content|text)/i;
const WORD = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;
/** Such a class tells of a state, a subject or a style, and not of what the element is. */
const NOT_A_NAME = /^(?:tag|category)-|(?:^|[-_])(?:has|with|no|is|not)[-_]|[[:]/;
const MAX_NAMES_LENGTH = 500;
const MAX_REMEMBERED = 10_000;
/** Their ids are made from a heading's words, so a section on cookies is called `cookies`. */
const NAMED_BY_SUBJECT = names('section h1 h2 h3 h4 h5 h6 dt a span');

export type HintReader = (name: string, attributes: Attributes) => number;

/** One for each page, since it remembers the page's classes. */
export function createHintReader(): HintReader {
	const known = new Map<string, number>();
	const inNames = (list: string | undefined): number => {
		if (!list) return 0;
		let hints = known.get(list);
		if (hints === undefined) {
			hints = hintsInNames(list.slice(0, MAX_NAMES_LENGTH));
			if (known.size < MAX_REMEMBERED && list.length < MAX_NAMES_LENGTH) known.set(list, hints);
		}
		return hints;
	};
	return (name, attributes) => {
		if (attributes.size === 0) return BY_NAME_OR_ROLE.get(name) ?? 0;
		const role = attributes.get('role');
		// The control of a tab or an accordion is the title of its panel.
		if (role === 'tab' || (name === 'button' && attributes.has('aria-controls') && !attributes.has('aria-haspopup')))
			return 0;
		const className = attributes.get('class');
		const id = NAMED_BY_SUBJECT.has(name) || className === 'section' ? undefined : attributes.get('id');
		const byName = both(BY_NAME_OR_ROLE.get(name), role === undefined ? 0 : BY_NAME_OR_ROLE.get(role));
		return both(both(byName, inNames(className)), both(inNames(id), inNames(attributes.get('itemprop'))));
	};
}

function hintsInNames(list: string): number {
	let hints = 0;
	for (const name of list.split(/\s/)) {
		if (NOT_A_NAME.test(name)) continue;
		if (ARTICLE_BODY.test(name)) hints |= Hint.articleBody;
		for (const word of name.match(WORD) ?? []) hints = both(hints, BY_WORD.get(word.toLowerCase()));
	}
	return hints;
}

/** The bits of both, and the first word. */
function both(first = 0, second = 0): number {
	return first | (wordOf(first) ? second & ((1 << WORD_SHIFT) - 1) : second);
}
