import type { LoopbackServer } from '../../examples/loopback.ts';
import type { Script } from './scriptedModel.ts';

/** Runs one of Harper's operations, and throws unless it answers 200. */
export type Operate = <Reply>(operation: string, fields?: object) => Promise<Reply>;

/** A piece of work, and the servers that it needs. */
export interface Job {
	name: string;
	prompt: string;
	sites: LoopbackServer[];
	/** How many facts there are to find. */
	facts: number;
	/** Before each run. */
	reset(operate: Operate): Promise<void>;
	/** How many facts are right, in the tables or in the model's answer. */
	score(answer: string, operate: Operate): Promise<number>;
}

/** One way of doing a job. */
export interface Way {
	job: Job;
	name: string;
	/** Keys of `agent.httpFetch`, beside `allow`. */
	policy: { dataGuard?: object; [key: string]: unknown };
	script(this: void, prompt: string, last: string): Script;
	/** Whether the approver answers with `all: true`. */
	all?: boolean;
}
