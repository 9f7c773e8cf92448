import { isSelected } from '../attributes.ts';
import { names } from '../elements.ts';
import type { HintReader } from '../elementWriter.ts';
import type { Attributes } from '../tokenize.ts';

/** What an element's name, role, class and id say about it, a bit each. */
export const Hint = {
	/** Navigation or a footer, by the standard's own names. */
	landmark: 1 << 0,
	boilerplate: 1 << 1,
	/** Beside the content on most pages, and the content itself on some. */
	aside: 1 << 2,
	comments: 1 << 3,
	header: 1 << 4,
	main: 1 << 5,
	article: 1 << 6,
	articleBody: 1 << 7,
	thread: 1 << 8,
	/** One message of a thread, or an article of a blog. */
	post: 1 << 9,
	/** Who wrote it and when. */
	byline: 1 << 10,
	/** Boilerplate when it is small. A large one, such as `search-results`, is something else. */
	control: 1 << 11,
	/** A remark on the text, which is no sidebar although it may be an `<aside>`. */
	note: 1 << 12,
	/** A warning or a footnote, which may stand outside the element that holds the content. */
	essential: 1 << 13,
	sidebar: 1 << 14,
	contact: 1 << 15,
	// What a box is by its own name.
	title: 1 << 16,
	heading: 1 << 17,
	code: 1 << 18,
	table: 1 << 19,
	form: 1 << 20,
	field: 1 << 21,
	selected: 1 << 22,
	frame: 1 << 23,
} as const;

/** Above the bits, a number stands for the word that spoke against the element. */
const WORD_SHIFT = 24;
export const wordOf = (hints: number): number => hints >>> WORD_SHIFT;
const AGAINST = Hint.boilerplate | Hint.aside;

let wordCount = 0;
function table(rows: Partial<Record<keyof typeof Hint, string>>): Map<string, number> {
	const hints = new Map<string, number>();
	for (const [name, words] of Object.entries(rows)) {
		const hint = Hint[name as keyof typeof Hint];
		for (const word of words.split(' '))
			hints.set(word, both(hints.get(word), hint | (hint & AGAINST ? ++wordCount << WORD_SHIFT : 0)));
	}
	return hints;
}

const BY_NAME_OR_ROLE = table({
	landmark: 'nav navigation footer contentinfo banner search dialog alertdialog menubar toolbar tooltip',
	boilerplate: 'button select noscript',
	aside: 'aside complementary form figcaption',
	header: 'header',
	main: 'main',
	article: 'article',
	note: 'note alert doc-tip doc-example',
	essential: 'doc-notice doc-footnote doc-endnote doc-endnotes doc-bibliography',
	contact: 'address',
	form: 'form',
	field: 'select textarea',
	frame: 'iframe',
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
	note: 'note notes tip hint notice alert callout important attention warning warn caution danger',
	essential: 'admonition footnote footnotes endnote endnotes sidenote',
	sidebar: 'sidebar',
});

const ARTICLE_BODY = /(?:article|post|entry|story|blog|markdown)[-_]{0,2}(?:body|content|text)/i;
const POST = /^(?:forum|topic|thread)?[-_]?(?:post|message|reply|answer|question)$|^(?:accepted|suggested)Answer$/i;
const WARNING = /^(?!(?:btn|text|bg|badge|label|border)-)(?:[a-z]+[-_]+)?(?:warning|caution|danger|deprecated)$/i;
const THREAD_TYPE = /\/(?:DiscussionForumPosting|QAPage)$/;
const WORD = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;
/** Such a class tells of a state, a subject or a style, and not of what the element is. */
const NOT_A_NAME = /^(?:tag|category)-|(?:^|[-_])(?:has|with|no|is|not)[-_]|[[:]/;
const MAX_NAMES_LENGTH = 500;
const MAX_REMEMBERED = 10_000;
/** Their ids are made from a heading's words, so a section on cookies is called `cookies`. */
const NAMED_BY_SUBJECT = names('section h1 h2 h3 h4 h5 h6 dt a span');
const NOT_A_FIELD = /^(?:hidden|submit|button|image)$/i;

/** One for each page, since it remembers the page's classes and footnotes. */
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
	const isFootnote = createFootnoteReader();
	return (name, attributes) => {
		const own = (isFootnote(name, attributes) ? Hint.essential : 0) | hintsInState(name, attributes);
		if (attributes.size === 0) return own | (BY_NAME_OR_ROLE.get(name) ?? 0);
		const role = attributes.get('role');
		// The control of a tab or an accordion is the title of its panel.
		if (role === 'tab' || (name === 'button' && attributes.has('aria-controls') && !attributes.has('aria-haspopup')))
			return 0;
		const className = attributes.get('class');
		const id = NAMED_BY_SUBJECT.has(name) || className === 'section' ? undefined : attributes.get('id');
		const byName = both(BY_NAME_OR_ROLE.get(name), role === undefined ? 0 : BY_NAME_OR_ROLE.get(role));
		return own | both(both(byName, inNames(className)), both(inNames(id), inNames(attributes.get('itemprop'))));
	};
}

/** Knows a footnote by the superscript that has linked to it. */
function createFootnoteReader(): (name: string, attributes: Attributes) => boolean {
	const cited = new Set<string>();
	let previous = '';
	let target: string | undefined;
	return (name, attributes) => {
		if (name === 'a') target = attributes.get('href');
		const cites = (name === 'a' && previous === 'sup') || (name === 'sup' && previous === 'a');
		if (cites && target?.startsWith('#') && cited.size < MAX_REMEMBERED) cited.add(target.slice(1));
		previous = name;
		return cited.size > 0 && cited.has(attributes.get('id') || attributes.get('name') || '#');
	};
}

function hintsInState(name: string, attributes: Attributes): number {
	if (name === 'a') return /^(?:tel|mailto):[^?]/.test(attributes.get('href') ?? '') ? Hint.contact : 0;
	if (name === 'input') return NOT_A_FIELD.test(attributes.get('type') ?? '') ? 0 : Hint.field;
	if (name === 'option') return isSelected(name, attributes) ? Hint.selected : 0;
	const type = attributes.get('itemtype');
	return type && THREAD_TYPE.test(type) ? Hint.thread : 0;
}

function hintsInNames(list: string): number {
	let hints = 0;
	for (const name of list.split(/\s/)) {
		if (NOT_A_NAME.test(name)) continue;
		if (ARTICLE_BODY.test(name)) hints |= Hint.articleBody;
		if (POST.test(name)) hints |= Hint.post;
		if (WARNING.test(name)) hints |= Hint.essential;
		for (const word of name.match(WORD) ?? []) hints = both(hints, BY_WORD.get(word.toLowerCase()));
	}
	return hints;
}

/** The bits of both, and the first word. */
function both(first = 0, second = 0): number {
	return first | (wordOf(first) ? second & ((1 << WORD_SHIFT) - 1) : second);
}
