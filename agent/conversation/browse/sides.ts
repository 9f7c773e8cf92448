import type { Inherited } from '../../../utility/fetch/context.ts';
import { Semaphore } from '../../../utility/semaphore.ts';
import { messageOf } from '../../../utility/values.ts';
import type { HttpFetchTool } from '../../tools/httpFetchTool.ts';
import type { AgentTool, Message } from '../../types.ts';
import { spendsBudget } from '../guard/history.ts';
import type { LiveAgent } from '../liveAgent.ts';
import { tokensOf } from '../modelRequest.ts';
import type { LiveRun } from '../run.ts';
import type { Session } from '../session.ts';

/** All that one side conversation is given. */
export interface Assignment {
	url: string;
	task: string;
	inherited: Inherited;
	/** Under `reportOnly`, for a call that the guard would have held: each of its requests is then reported. */
	waived?: boolean;
}

export interface Finding {
	session_id?: string;
	answer?: string;
	error?: string;
}

export interface Findings {
	/** In the order of the assignments. */
	findings: Finding[];
	confidential: boolean;
	side: Message['side'];
}

const AT_ONCE = 4;

/** What side conversations have taken from their parent's budgets. */
export function spentBy(agent: LiveAgent, sides: readonly Session[]): NonNullable<Message['side']> {
	const sum = (count: (side: Session) => number): number => sides.reduce((total, side) => total + count(side), 0);
	// After a kill, one may still have a call without a result.
	const calls = sum((side) => agent.historyOf(side).calls + Math.sign(side.openCalls.length));
	return { calls, tokens: sum((side) => tokensOf(agent, side)) };
}

/** The side conversations of one call of `browse`. */
class Sides {
	readonly started: Session[] = [];
	readonly #run: LiveRun;
	readonly #fetch: HttpFetchTool;
	readonly #places = new Semaphore(AT_ONCE);
	/** For those that have read something confidential. How long they take must not decide when another starts. */
	readonly #confidentialPlaces = new Semaphore(AT_ONCE);
	/** The parent's and theirs. A call counts from its start, so that several cannot pass on the last place. */
	#calls: number;

	constructor(run: LiveRun, fetch: HttpFetchTool) {
		this.#run = run;
		this.#fetch = fetch;
		this.#calls = run.history.calls;
	}

	async find({ url, task, inherited, waived }: Assignment, index: number): Promise<Finding> {
		const { session: parent } = this.#run;
		const leave = await this.#places.acquire();
		let secondPlace: Promise<() => void> | undefined;
		let freeSlot: (() => void) | undefined;
		const onConfidential = (): void => {
			leave();
			freeSlot?.();
			secondPlace ??= this.#confidentialPlaces.acquire();
		};
		const side = {
			tool: this.#toolFor(inherited, onConfidential),
			beforeStep: () => Promise.resolve(secondPlace).then(() => this.#run.beforeStep()),
			onSlot: (release: () => void) => void (freeSlot = release),
		};
		try {
			const session = parent.createSide(index);
			const content = `URL: ${url}\nTask: ${task}`;
			const error = await this.#run.runSide(session, side, async () => {
				this.started.push(session);
				await session.append({ role: 'user', content, ...(waived && { confidential: true }) });
			});
			return { ...(error ? { error } : { answer: session.messages.at(-1)!.content }), session_id: session.id };
		} catch (error) {
			return { error: messageOf(error) };
		} finally {
			leave();
			void secondPlace?.then((leaveThat) => leaveThat());
		}
	}

	/** It has no `hold`, so what would wait is refused. Nothing is free for it after a confidential read of its own. */
	#toolFor(inherited: Inherited, onConfidential: () => void): AgentTool {
		const { sideDef, policy } = this.#fetch;
		const limits = { readOnly: true, maxCalls: policy.browse?.maxCalls, inherited, onConfidential } as const;
		return {
			def: sideDef,
			handler: (args, ctx) => {
				const { read, calls } = ctx.conversation!;
				const conversation = { read, calls, parentCalls: this.#calls, trusted: new Map(), frees: () => undefined };
				if (spendsBudget(args)) this.#calls++;
				return this.#fetch.handler(args, { ...ctx, ...limits, conversation });
			},
		};
	}
}

/** Runs a side conversation for each assignment, a few at a time and in their order. It does not throw. */
export async function runSides(run: LiveRun, fetch: HttpFetchTool, assignments: Assignment[]): Promise<Findings> {
	const sides = new Sides(run, fetch);
	const findings = await Promise.all(assignments.map((assignment, index) => sides.find(assignment, index)));
	const confidential = sides.started.some((side) => run.agent.historyOf(side).read.length > 0);
	return { findings, confidential, side: spentBy(run.agent, sides.started) };
}
