import { Semaphore } from '../../../utility/semaphore.ts';
import { messageOf } from '../../../utility/values.ts';
import type { LiveAgent } from '../../conversation/liveAgent.ts';
import type { LiveRun } from '../../conversation/run.ts';
import type { Session } from '../../conversation/session.ts';
import type { ResultLabel } from '../../tools/tool.ts';
import { Task, type Assignment } from '../task.ts';

export interface Finding {
	session_id?: string;
	answer?: string;
	error?: string;
}

const AT_ONCE = 4;

export function findingOf({ id, status, failure, messages }: Session): Finding {
	if (status === 'completed' && !failure) return { answer: messages.at(-1)!.content, session_id: id };
	return { error: failure?.lastError ?? 'it was interrupted', session_id: id };
}

/** What side conversations have read, and have taken from their parent's budget. */
export function labelOf(agent: LiveAgent, sides: readonly Session[]): ResultLabel {
	// One that was cut off may have a request without a result: its first, or a later one.
	const underWay = ({ messages, openCalls }: Session): number => Number(messages.length === 1 || openCalls.length > 0);
	return {
		confidential: sides.some((side) => agent.historyOf(side).state.confidential),
		side: { calls: sides.reduce((sum, side) => sum + agent.historyOf(side).calls + underWay(side), 0) },
	};
}

/** The side conversations of one call of `browse`. They start a few at a time, in the order in which they are asked for. */
export class Sides {
	readonly started: Session[] = [];
	readonly #run: LiveRun;
	readonly #places = new Semaphore(AT_ONCE);
	/** For those that have read something confidential. How long they take must not decide when another starts. */
	readonly #confidentialPlaces = new Semaphore(AT_ONCE);
	readonly #sharedCalls: { count: number };

	constructor(run: LiveRun) {
		this.#run = run;
		this.#sharedCalls = { count: run.history.calls };
	}

	/** It does not throw. */
	async find(index: number, assignment: Assignment): Promise<Finding> {
		const run = this.#run;
		const leave = await this.#places.acquire();
		let freeSlot: (() => void) | undefined;
		let secondPlace: Promise<() => void> | undefined;
		const onConfidential = (): void => {
			leave();
			freeSlot?.();
			secondPlace ??= this.#confidentialPlaces.acquire();
		};
		try {
			const session = run.session.createSide(index);
			const task = new Task(run.agent, session, { ...assignment, onConfidential, sharedCalls: this.#sharedCalls });
			task.beforeStep = () => Promise.resolve(secondPlace).then(() => run.beforeStep());
			task.onSlot = (release) => (freeSlot = release);
			const { lastError } = await run.runSide(session, task, () => (this.started.push(session), task.prepare()));
			return lastError === undefined ? findingOf(session) : { error: lastError, session_id: session.id };
		} catch (error) {
			return { error: messageOf(error) };
		} finally {
			leave();
			void secondPlace?.then((leaveThat) => leaveThat());
		}
	}
}
