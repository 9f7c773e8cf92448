import { buildHttpFetchTool, HttpFetchError, type HttpFetchTool, type ToolContext } from '../../agent/index.ts';
import type { Random } from '../random.ts';
import { DOMAIN, resolve } from './names.ts';
import type { Scenario } from './scenarios.ts';
import { textFor } from './texts.ts';

export interface Outcome {
	ending: string;
	expected: boolean;
	/** From the deadline or the abort to the call's end, if either came first. */
	overdueMs: number;
}

export const UNSETTLED = 'unsettled';
/** Long enough that only a call that is meant to time out does, however busy the machine. */
const PATIENT_MS = 30_000;
const SHARED_HOSTS = 4;
const ABORT_ONE_IN = 16;
const LATEST_ABORT_MS = 30;

/** Makes one call at a time, as a conversation does, and says how each ended. */
export class Caller {
	/** Outlives the calls, so that any listener that they leave on it stays. */
	readonly signal: AbortSignal = new AbortController().signal;
	readonly #tool: HttpFetchTool;
	readonly #port: number;
	readonly #random: Random;

	constructor(tool: HttpFetchTool, port: number, random: Random) {
		this.#tool = tool;
		this.#port = port;
		this.#random = random;
	}

	async call(scenario: Scenario, id: string): Promise<Outcome> {
		const host = scenario.host?.(id) ?? `shared-${this.#random.below(SHARED_HOSTS)}.${DOMAIN}`;
		const url = `${scenario.scheme ?? 'http'}://${host}:${this.#port}/${scenario.reply}?${id}`;
		const args = { url, timeoutMs: PATIENT_MS, ...scenario.args?.(id) };
		const aborter = this.#random.below(ABORT_ONE_IN) === 0 ? new AbortController() : undefined;
		const limitMs = aborter ? Math.min(args.timeoutMs, 1 + this.#random.below(LATEST_ABORT_MS)) : args.timeoutMs;

		const due = performance.now() + limitMs;
		const reading = this.#read(args, { sessionId: id, signal: aborter?.signal ?? this.signal }, scenario, id);
		// Timers of one length fire in the order they were set, so this one follows the tool's own however late both are.
		let timer: NodeJS.Timeout | undefined;
		const ending = await new Promise<string>((settle) => {
			void reading.then(settle);
			timer = setTimeout(() => {
				aborter?.abort();
				setImmediate(settle, UNSETTLED);
			}, limitMs);
		});
		clearTimeout(timer);
		const expected = scenario.endings.includes(ending) || (ending === 'cancelled' && aborter?.signal.aborted === true);
		return { ending, expected, overdueMs: Math.max(0, performance.now() - due) };
	}

	async #read(args: object, context: ToolContext, { body = textFor }: Scenario, id: string): Promise<string> {
		try {
			let page = await this.#tool.handler(args, context);
			// A search is for the call's own number, with which its text starts.
			if (page.matches) {
				if (!page.matches[0]) return 'no match';
				args = { ...args, find: undefined };
				page = await this.#tool.handler({ ...args, ...page.matches[0] }, context);
			}
			let text = page.body;
			while (page.nextOffset !== undefined) {
				page = await this.#tool.handler({ ...args, offset: page.nextOffset }, context);
				text += page.body;
			}
			if (page.status !== 200) return String(page.status);
			if (page.truncated) return 'truncated';
			return text === body(id) ? 'result' : 'the wrong body';
		} catch (error) {
			return error instanceof HttpFetchError ? (error.reason ?? error.code) : `an untyped ${String(error)}`;
		}
	}
}

export function soakTool(): HttpFetchTool {
	const policy = { allow: [`*.${DOMAIN}`], publicOnly: true, allowPrivate: ['127.0.0.1'] };
	return buildHttpFetchTool(policy, { resolve, audit: () => async () => {} })!;
}
