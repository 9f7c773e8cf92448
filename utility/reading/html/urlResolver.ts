import { names, type Element } from './elements.ts';
import { MAX_URL_LENGTH, type Budget } from './limits.ts';

/** The absolute URL of a link or an image, or undefined when it is not to be shown. */
export type UrlResolver = (element: Element) => string | undefined;

const WEB_SCHEMES = names('http: https:');
const LINK_SCHEMES = names('http: https: ftp: mailto: tel:');
const DROPPED_ANYWAY = /^\s*(?:data|javascript):/i;
/** No such name exists in DNS, and Punycode takes time that is quadratic in a name's length. */
const ENDLESS_HOST = /^[^!-\uffff]*(?:(?:https?|ftp|wss?|file):|[/\\]{2})[/\\]*[^/\\?#]{300}/i;

/** Parsing is a tenth of a conversion, and it leaves these common forms as they are. */
const PLAIN_PATH = /^(?!\/\/)(?:\/(?!\.|%2[eE])[\w%(),.:=+~-]*)+(?:\?[\w%&(),./:=+~-]*)?(?:#[\w%(),./:=+~-]*)?$/;
const PLAIN_FRAGMENT = /^#[\w%(),./:=+~-]*$/;
const PLAIN_ABSOLUTE = new RegExp(`^https?://(?:(?!xn--)[a-z\\d-]+\\.)+[a-z]+${PLAIN_PATH.source.slice(1)}`);

export function createUrlResolver(pageUrl: string, baseHref: string | undefined, budget: Budget): UrlResolver {
	const base = chooseBase(pageUrl, baseHref);
	const join = base === undefined ? undefined : createJoiner(base);
	const lose = (): undefined => void (budget.lossy = true);

	return ({ url, kind }) => {
		if (url === undefined || DROPPED_ANYWAY.test(url)) return undefined;
		const absolute = /^https?:\/\//i.test(url);
		if (tooLong(url) || (!absolute && base === undefined)) return lose();
		const against = absolute ? undefined : base;
		// Charged before parsing, which costs the base's length whatever comes of it.
		const cost = url.length + (against?.length ?? 0);
		if (cost > budget.urlCharacters) return lose();
		budget.urlCharacters -= cost;

		const joined = PLAIN_ABSOLUTE.test(url) ? url : join?.(url);
		if (joined !== undefined && joined.length <= MAX_URL_LENGTH) return joined;
		const parsed = URL.parse(url, against);
		if (!parsed || !(kind === 'image' ? WEB_SCHEMES : LINK_SCHEMES).has(parsed.protocol)) return undefined;
		return parsed.href.length > MAX_URL_LENGTH ? lose() : parsed.href;
	};
}

function createJoiner(base: string): (url: string) => string | undefined {
	const root = URL.parse('/', base)?.href.slice(0, -1);
	const page = URL.parse('#', base)?.href.slice(0, -1);
	return (url) => {
		const prefix = PLAIN_PATH.test(url) ? root : PLAIN_FRAGMENT.test(url) ? page : undefined;
		return prefix && prefix + url;
	};
}

/** Where a refresh leads, unless that is off the web or back to the page. */
export function refreshTarget(url: string | undefined, pageUrl: string, baseHref?: string): string | undefined {
	if (url === undefined || tooLong(url)) return undefined;
	const target = URL.parse(url, chooseBase(pageUrl, baseHref));
	if (!target || !WEB_SCHEMES.has(target.protocol) || target.href.length > MAX_URL_LENGTH) return undefined;
	return target.href.split('#')[0] === pageUrl ? undefined : target.href;
}

/** Undefined when the base is too long to use: against the page instead, its links would be wrong. */
function chooseBase(pageUrl: string, baseHref: string | undefined): string | undefined {
	if (baseHref === undefined || DROPPED_ANYWAY.test(baseHref)) return pageUrl;
	if (tooLong(baseHref)) return undefined;
	const base = URL.parse(baseHref, pageUrl);
	return base && WEB_SCHEMES.has(base.protocol) ? base.href : pageUrl;
}

function tooLong(url: string): boolean {
	return url.length > MAX_URL_LENGTH || (url.length > 300 && ENDLESS_HOST.test(url.replace(/[\t\n\r]/g, '')));
}
