import { Deadline } from '../../utility/deadline.ts';
import type { Confinement } from '../../utility/gate/confinement.ts';
import { parseSite, wireKey } from '../../utility/gate/policy/url.ts';
import type { View } from '../../utility/reading/response.ts';
import type { HttpFetchResult } from '../../utility/reading/result.ts';
import type { Link } from '../../utility/reading/types.ts';
import { isRecord } from '../../utility/values.ts';
import { spendsBudget } from '../conversation/guard/history.ts';
import type { HttpFetchTool } from '../tools/httpFetchTool.ts';
import type { AgentTool, ToolContext } from '../tools/tool.ts';

/** A page up to this size is given whole. Of a longer one, the model gets the main content and the navigation's links. */
const MAX_WHOLE_PAGE_CHARS = 12_000;
const MAX_NAVIGATION_CHARS = 4000;
const READ_WITHIN_MS = 30_000;
const WHOLE: View = { format: 'markdown', offset: 0, maxChars: Infinity, maxResultBytes: undefined, forModel: false };

type Cached = ReturnType<HttpFetchTool['responses']['cached']>;

/** The requests of the conversations that share one `maxSessionCalls`. One counts from its start. */
export interface SharedCalls {
	count: number;
}

/** What one task can fetch, and what it has fetched. */
export class Web {
	readonly tool: AgentTool;
	/** With those that were refused, and those that were answered from the cache. */
	requests = 0;
	readonly #fetch: HttpFetchTool;
	readonly #sessionId: string;
	readonly #url: string;
	readonly #confinement: Confinement;
	readonly #shared: SharedCalls | undefined;
	readonly #refs = new Set<string>();
	/** Others' pages may push it out of the cache, and a task that has read its `input` cannot fetch it again. */
	#first: Cached;

	constructor(fetch: HttpFetchTool, sessionId: string, url: string, confinement: Confinement, shared?: SharedCalls) {
		this.#fetch = fetch;
		this.#sessionId = sessionId;
		this.#url = url;
		this.#confinement = confinement;
		this.#shared = shared;
		// It has no `hold`, so what would wait is refused.
		this.tool = { def: fetch.sideDef, handler: (args, ctx) => this.#call(args, ctx) };
	}

	get isOverBudget(): boolean {
		return this.requests > this.#confinement.maxCalls;
	}

	/** @throws {HttpFetchError} */
	async firstPage(ctx: ToolContext): Promise<HttpFetchResult & { navigation?: Link[] }> {
		const page = await this.#call({ url: this.#url, format: 'markdown', maxChars: MAX_WHOLE_PAGE_CHARS }, ctx);
		const { ref } = page;
		this.#first = this.#cached(ref);
		if (page.nextOffset === undefined || page.status >= 300) return page;
		const { links = [] } = (await this.#read(ref, { format: 'links' }, ctx).catch(() => {})) ?? {};
		const navigationBytes = links.length > 0 ? Math.min(MAX_NAVIGATION_CHARS, ctx.maxResultBytes! / 4) : 0;
		const main = await this.#call(
			{ ref },
			{ ...ctx, maxResultBytes: Math.floor(ctx.maxResultBytes! - navigationBytes) }
		);
		const { host } = new URL(this.#cached(ref)?.finalUrl ?? this.#url);
		let room = navigationBytes;
		const navigation = links
			.filter(({ href }) => URL.parse(href)?.host === host && !main.body.includes(`(${href})`))
			.filter((link) => (room -= JSON.stringify(link).length + 1) >= 0);
		return navigation.length > 0 ? { ...main, navigation } : main;
	}

	/** Whether the text is in a response from that URL, as `find` would match it. Undefined where there is no such response. */
	async quotes(url: string, text: string, ctx: ToolContext): Promise<boolean | undefined> {
		const wanted = keyOf(url);
		const refs = [...this.#refs].filter((ref) => {
			const cached = this.#cached(ref);
			return cached && wanted && [cached.source.url, cached.finalUrl].some((each) => keyOf(each) === wanted);
		});
		for (const ref of refs) {
			// The response itself is searched, since a model can make `select` say anything.
			for (const format of ['markdown', 'main', 'raw'] as const) {
				const found = await this.#read(ref, { format, find: text }, ctx).catch(() => {});
				// An error page often repeats the path that it was asked for, which the model chose.
				if (found?.matches?.length && found.status < 300) return true;
			}
		}
		return refs.length > 0 ? false : undefined;
	}

	/** Nothing can read them once the task has ended, and thousands of tasks would push out what conversations keep. */
	forget(): void {
		for (const ref of this.#refs) this.#fetch.responses.forget(ref);
	}

	async #call(given: unknown, ctx: ToolContext): Promise<HttpFetchResult> {
		if (spendsBudget(given)) this.requests++;
		const args = ctx.conversation!.state.confidential ? this.#withoutRepeating(given) : given;
		const task = this.#confinement;
		task.sharedCalls = this.#shared?.count;
		if (this.#shared && spendsBudget(args)) this.#shared.count++;
		const result = await this.#fetch.handler(args, { ...ctx, task });
		this.#refs.add(result.ref);
		return result;
	}

	/** Whether the site is asked again could carry what the task has read. So its own URL is answered from the cache. */
	#withoutRepeating(args: unknown): unknown {
		const [ref] = this.#refs;
		if (!ref || !isRecord(args) || keyOf(args.url) !== keyOf(this.#url)) return args;
		const { format, select, find, offset, maxChars } = args;
		return { ref, format, select, find, offset, maxChars };
	}

	#cached(ref: string): Cached {
		return this.#first?.reader.ref === ref ? this.#first : this.#fetch.responses.cached(this.#sessionId, ref);
	}

	async #read(ref: string, view: Partial<View>, { signal }: ToolContext): Promise<HttpFetchResult | undefined> {
		const deadline = new Deadline(READ_WITHIN_MS, signal);
		try {
			return await this.#cached(ref)?.reader.read({ ...WHOLE, ...view }, deadline);
		} finally {
			deadline.close();
		}
	}
}

export function keyOf(url: unknown): string | undefined {
	const parsed = parseSite(url);
	return parsed ? wireKey(parsed) : undefined;
}
