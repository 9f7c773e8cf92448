// How APIs say that a list is one page of several. Keys are compared without case or punctuation.
import { looseName } from '../../config/spelling.ts';
import { isRecord, valueAt } from '../../values.ts';

type Json = Record<string, unknown>;

/** An object that says that more pages follow, and what it says so of. */
export interface Paging {
	holder: Json;
	/** Those of the holder's keys that tell. */
	keys: string[];
	lists: unknown[][];
	total?: number;
}

const MAX_DEPTH = 8;
const MAX_KEYS = 100;
const MAX_SUMMED_KEYS = 8;

const MORE =
	/^(?:has|is)?(?:more|next)(?:pages?|results|items|records|data|available)?$|^(?:is)?truncated$|^morerecords|^exceededtransferlimit$/;
const LAST = /^(?:is)?last(?:page)?$|^endofrecords$/;
const NEXT =
	/^(?:odata)?next(?:page|records|results)?(?:url|uri|link|href|token|cursor|marker|offset|key)$|^next(?:page|continuationtoken)$|^continu(?:e|ation)(?:token)?$|^lastevaluatedkey$/;
/** These also name a neighbour or a place, so they count only where something else speaks of pages. */
const PERHAPS_NEXT = /^(?:next|after|cursor|offset)$/;
const TOTAL =
	/^total(?:count|results|records|elements|entries|hits|size|rows)$|^(?:numfound|nbhits|odatacount|(?:hit|result|record)count|recordstotal)$/;
/** These are also an order's sum. */
const PERHAPS_TOTAL = /^(?:total|count|totalitems)$/;
const PAGES = /^(?:total|num|nb|last)?pages$|^(?:pagecount|lastpage|totalpage)$/;
const PAGE = /^(?:current)?page(?:number|no|num)?$/;
const START = /^(?:offset|skip|start|startat|startindex)$/;
const SIZE = /^(?:limit|perpage|pagesize|maxresults|itemsperpage|previous|prev)$/;
/** An object that is there only to describe the lists beside it. */
const ENVELOPE =
	/^(?:response|search)?meta(?:data)?$|^pag(?:e|es|ing|ination|inator)$|^(?:page|paging|result)?info$|^(?:links|cursors?)$/;
/** An object with such a key is a thing, whose `total` is its own. */
const OF_A_THING = /^(?:id|name|title|date|currency|subtotal|tax|shipping|discount)$/;

/** The objects from `value` down that are in no list. */
export function recordsIn(value: unknown, depth = 0): Json[] {
	if (!isRecord(value) || depth > MAX_DEPTH) return [];
	return [
		value,
		...Object.values(value)
			.slice(0, MAX_KEYS)
			.flatMap((member) => recordsIn(member, depth + 1)),
	];
}

export function listsIn(value: unknown): unknown[][] {
	return Array.isArray(value)
		? [value]
		: recordsIn(value).flatMap((record) => Object.values(record).filter(Array.isArray));
}

function numberOf(value: unknown): number | undefined {
	// Elasticsearch gives its total as `{ value }`.
	const plain = isRecord(value) ? value.value : value;
	return (typeof plain === 'number' || typeof plain === 'string') && /^\d{1,15}$/.test(String(plain))
		? Number(plain)
		: undefined;
}

/** Whether it is the sum of a key of the items, or of two multiplied, as a price and a quantity are. */
function addsUpTo(list: readonly unknown[], total: number | undefined): boolean {
	if (total === undefined || !isRecord(list[0])) return false;
	const amountAt = (item: unknown, key?: string): number => {
		const value = key === undefined ? 1 : valueAt(item, [key]);
		return typeof value === 'number' || typeof value === 'string' ? Number(value) : 0;
	};
	const keys = Object.keys(list[0])
		.filter((key) => amountAt(list[0], key) > 0)
		.slice(0, MAX_SUMMED_KEYS);
	const sumOf = (a: string, b?: string): number =>
		list.reduce<number>((sum, item) => sum + amountAt(item, a) * amountAt(item, b), 0);
	return keys.some((a) => [undefined, ...keys].some((b) => Math.abs(sumOf(a, b) - total) < 0.01));
}

/** As in `links: [{ rel: 'next', href }]`. */
function listsNextLink(value: unknown): boolean {
	return (
		Array.isArray(value) && value.some((link) => (valueAt(link, ['rel']) ?? valueAt(link, ['relation'])) === 'next')
	);
}

/** `'last'` where it says that no page follows. */
function pagingOf(holder: Json, lists: unknown[][], inEnvelope: boolean): Paging | 'last' | undefined {
	const names = Object.keys(holder).slice(0, MAX_KEYS);
	const named = (pattern: RegExp): string[] => names.filter((name) => pattern.test(looseName(name)));
	const numberAt = (keys: string[]): number | undefined =>
		keys.map((key) => numberOf(holder[key])).find((it) => it !== undefined);
	const holding = (keys: string[], value: unknown): string[] => keys.filter((key) => holder[key] === value);
	const leadsOn = (key: string): boolean =>
		Boolean(holder[key]) && holder[key] !== '0' && valueAt(holder[key], ['href']) !== null;

	const flags = [...holding(named(MORE), true), ...holding(named(LAST), false)];
	if (flags.length === 0 && holding(named(MORE), false).length + holding(named(LAST), true).length > 0) return 'last';
	const aboutPages =
		inEnvelope || flags.length > 0 || [PAGE, PAGES, START, SIZE, TOTAL].some((it) => named(it).length > 0);
	const bare = named(OF_A_THING).length === 0 && !lists.some((list) => addsUpTo(list, numberAt(named(PERHAPS_TOTAL))));
	const isNext = (key: string): boolean => {
		const value = holder[key];
		// An offset that is a number says where this page starts.
		if (looseName(key) === 'offset') return typeof value === 'string' && numberOf(value) === undefined;
		return (
			aboutPages ||
			names.length <= 3 ||
			(typeof value === 'string' && /[?&](?:page|cursor|offset|after|start)/i.test(value))
		);
	};
	const nextKeys = [...named(NEXT), ...named(PERHAPS_NEXT).filter(isNext)];
	const links = [...nextKeys.filter(leadsOn), ...named(/^links?$/).filter((key) => listsNextLink(holder[key]))];
	if (flags.length + links.length === 0 && nextKeys.some((key) => looseName(key).includes('next'))) return 'last';

	const totals = [...named(TOTAL), ...(aboutPages || bare || links.length > 0 ? named(PERHAPS_TOTAL) : [])];
	const length = Math.max(...lists.map((list) => list.length));
	const total = Math.max(0, ...totals.map((key) => numberOf(holder[key]) ?? 0));
	const [page, pages] = [numberAt(named(PAGE)), numberAt(named(PAGES))];
	const before = numberAt(named(START)) ?? Math.max(0, (page ?? 1) - 1) * (numberAt(named(SIZE)) ?? length);
	const counts = pages === undefined ? total > before + length : pages > (page || 1);
	if (flags.length + links.length === 0 && !counts) return undefined;
	const keys = [...flags, ...links, ...named(PAGES), ...totals.filter((key) => numberOf(holder[key]) === total)];
	return { holder, keys, lists, total: total > length ? total : undefined };
}

/** Each sign in the data that more pages follow. It speaks of the lists beside it, or else of those further up. */
export function pagingsIn(data: unknown): Paging[] {
	const found: Paging[] = [];
	const ended = new Set<unknown>();
	function walk(holder: unknown, outer: unknown[][], inEnvelope: boolean, depth: number): void {
		if (!isRecord(holder) || depth > MAX_DEPTH) return;
		const own = inEnvelope ? [] : listsIn(holder);
		const lists = own.length > 0 ? own : outer;
		const paging = own.length > 0 || inEnvelope ? pagingOf(holder, lists, inEnvelope) : undefined;
		if (paging === 'last') ended.add(lists);
		else if (paging) found.push(paging);
		for (const [key, member] of Object.entries(holder).slice(0, MAX_KEYS))
			walk(member, lists, inEnvelope || ENVELOPE.test(looseName(key)), depth + 1);
	}
	walk(data, [], false, 0);
	return found.filter(({ lists }) => !ended.has(lists));
}
