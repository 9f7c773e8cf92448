import type { GuardTables } from '../../../utility/gate/policy/tables.ts';
import { typedUrls, wireKey } from '../../../utility/gate/policy/typedUrls.ts';
import { parseUrl } from '../../../utility/gate/url.ts';
import { BROWSE, HTTP_FETCH } from '../../../utility/hdbTerms.ts';
import { valueAt } from '../../../utility/values.ts';
import { storedValues } from '../../tools/tableGuard.ts';
import type { Message, ToolCall } from '../../types.ts';

type Basis = 'typed_url' | 'stored_url';

/** How often a server is asked is a signal too. */
const MAX_USES_OF_A_TYPED_URL = 3;
const MAX_TYPED_USES = 30;

/** The `wireKey` of each URL in the texts of a value. A text that is one URL counts whole, with any final punctuation. */
function urlsIn(value: unknown): string[] {
	if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(urlsIn);
	if (typeof value !== 'string') return [];
	const text = value.trim();
	const alone = /^https?:\/\//i.test(text) && !/\s|[,;|]https?:\/\//i.test(text) && parseUrl(text);
	return alone ? [wireKey(alone)] : typedUrls(text);
}

/** `www.example.com` is free by http and by https, and the two share its uses. */
function spelledAlike(url: string): string {
	return url.replace(/^https?:\/\/(?=www\.)/, '');
}

/** The URLs that the model did not choose, and how many free uses each has left. All are given as their `wireKey`. */
export class FreeUrls {
	readonly #tables: GuardTables | undefined;
	readonly #typed = new Set<string>();
	/** Those that a prompt marked confidential holds. */
	readonly confidential = new Set<string>();
	readonly #stored = new Set<string>();
	/** What the model put in a call that is no request. A row that holds one may hold the model's own words. */
	readonly #written = new Set<string>();
	/** Each as `spelledAlike` gives it. */
	readonly #typedUses: string[] = [];
	readonly #storedUses: string[] = [];

	/** @param tables Undefined while the guard is off. */
	constructor(tables: GuardTables | undefined) {
		this.#tables = tables;
	}

	/** Takes in the next message, and the call that it answers. */
	take(message: Message, call: ToolCall | undefined): void {
		if (!this.#tables) return;
		for (const url of message.role === 'user' ? typedUrls(message.content) : []) {
			this.#typed.add(url);
			if (message.confidential) this.confidential.add(url);
		}
		this.#typedUses.push(...[message.typedUrl ?? [], message.typedUrls ?? []].flat().map(spelledAlike));
		this.#storedUses.push(...[message.storedUrl ?? [], message.storedUrls ?? []].flat().map(spelledAlike));
		if (!call || call.name === HTTP_FETCH || call.name === BROWSE || this.#tables.storedUrls.length === 0) return;
		for (const url of urlsIn(call.arguments)) this.#written.add(url);
		for (const url of urlsIn(storedValues(this.#tables, call, message))) {
			if (!this.#written.has(url)) this.#stored.add(url);
		}
	}

	/** Why each URL would be free, if they were fetched one after the other. */
	basesOf(urls: readonly string[]): (Basis | undefined)[] {
		const [typed, stored] = [[...this.#typedUses], [...this.#storedUses]];
		return urls.map((url) => {
			const use = spelledAlike(url);
			const typedUses = typed.filter((each) => each === use).length;
			if (this.#typed.has(url) && typed.length < MAX_TYPED_USES && typedUses < MAX_USES_OF_A_TYPED_URL) {
				typed.push(use);
				return 'typed_url';
			}
			if (!this.#stored.has(url) || stored.length >= this.#tables!.maxStoredUrls || stored.includes(use)) return;
			stored.push(use);
			return 'stored_url';
		});
	}

	/** The label of a call that fetches these URLs freely. */
	usesFor(urls: readonly string[]): Pick<Message, 'typedUrls' | 'storedUrls'> {
		const bases = this.basesOf(urls);
		const [typedUrls, storedUrls] = (['typed_url', 'stored_url'] as const).map((basis) =>
			urls.filter((_, index) => bases[index] === basis)
		);
		return { ...(typedUrls?.length && { typedUrls }), ...(storedUrls?.length && { storedUrls }) };
	}

	/** The uses that a call may have spent, when it was cut off before its label could say so. */
	possibleUses({ name, arguments: args }: ToolCall): Pick<Message, 'typedUrls' | 'storedUrls'> {
		if (name === BROWSE) return this.usesFor(browsedUrls(args));
		const url = name === HTTP_FETCH && parseUrl(valueAt(args, ['url']));
		return url ? this.usesFor([wireKey(url)]) : {};
	}
}

/** The `urls` of a call of `browse`. A small model may send the list as JSON text, or one URL alone. */
export function givenUrls(args: unknown): unknown {
	const urls = valueAt(args, ['urls']);
	if (typeof urls !== 'string') return urls;
	try {
		return JSON.parse(urls);
	} catch {
		return [urls];
	}
}

/** Each once and sorted, so that their order says nothing, and without what is never sent, such as a fragment. */
export function browsedUrls(args: unknown): string[] {
	const given = givenUrls(args);
	const urls = Array.isArray(given) ? given.flatMap((text) => parseUrl(text) ?? []) : [];
	return [...new Set(urls.map(wireKey))].sort();
}
