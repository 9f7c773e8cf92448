import { listsIn, pagingsIn, recordsIn, type Paging } from './pagingSigns.ts';
import type { Node, Selection, Watcher } from './types.ts';

const MAX_PARTS = 100;

/** Tells whether an expression used one page of a list as if it were all, and left out what says otherwise. */
export class MorePages implements Watcher {
	readonly #pagings: Paging[];
	readonly #read = new Set<Paging>();
	/** How often each paged list was taken, less the times that this was only for an item counted from its start. */
	readonly #uses = new Map<unknown, number>();

	/** @param linksOn The `Link` header names a next page. */
	constructor(data: unknown, linksOn: boolean) {
		this.#pagings = pagingsIn(data);
		if (linksOn && this.#pagings.length === 0) this.#pagings.push({ holder: {}, keys: [], lists: listsIn(data) });
		for (const { lists } of this.#pagings) for (const list of lists) this.#uses.set(list, list === data ? 1 : 0);
	}

	visited(node: Node, within: unknown, result: unknown): void {
		if (node.type === 'Field') {
			this.#use(result, 1);
			for (const paging of this.#pagings)
				if (paging.holder === within && paging.keys.includes(node.name)) this.#read.add(paging);
		} else if (node.type === 'Index' && node.value >= 0 && result !== null) this.#use(within, -1);
		else if (node.type === 'Slice' && Array.isArray(result) && result.length === node.stop) this.#use(within, -1);
	}

	hiddenBy(value: unknown): Selection['morePages'] {
		const parts: unknown[] = Array.isArray(value) ? value.slice(0, MAX_PARTS) : [value];
		const shown = new Set(parts.flatMap((part): unknown[] => [...recordsIn(part), ...listsIn(part)]));
		const used = this.#pagings.filter(({ lists }) =>
			lists.some((list) => this.#uses.get(list)! > 0 || shown.has(list))
		);
		const told = used.filter((paging) => this.#read.has(paging) || shown.has(paging.holder));
		const hidden = used.filter(({ lists }) => !told.some((paging) => paging.lists[0] === lists[0]));
		return hidden.length > 0 ? { total: hidden.find(({ total }) => total)?.total } : undefined;
	}

	#use(list: unknown, times: number): void {
		const uses = this.#uses.get(list);
		if (uses !== undefined) this.#uses.set(list, uses + times);
	}
}
