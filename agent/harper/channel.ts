import { randomUUID } from 'node:crypto';
import { BroadcastChannel, receiveMessageOnPort, type MessagePort } from 'node:worker_threads';
import { isRecord, messageOf } from '../../utility/values.ts';
import { OperationError, type OperationBody } from '../host.ts';
import { isSuperUser, type HarperUser } from './harperApi.ts';

export interface Answer {
	status: number;
	body: unknown;
}

interface Call {
	/** The name of a channel for this call alone, so that no other worker has to copy the answer. */
	replyTo: string;
	body: OperationBody;
	expiresAt: number;
}

/** What a starting worker says, with the `ports` of its operations API and its `localPorts`. No client can send it. */
export const WORKER_STARTS = 'worker starts';

/** What a worker asks before Harper's operation `by` rewrites the block at `key`. No client can send it. */
export const BLOCK_AT_RISK = 'block at risk';
export const SET_AGENT_CONFIG = 'set_agent_config';

const CALLS = 'harper-agent-fetch';
/** For the emergency stop. Every `set_agent_config` goes this way, so that no earlier one can undo a stop. */
const URGENT_CALLS = `${CALLS}:urgent`;
/** For the one thing that only a worker knows. */
const STATUS_CALLS = `${CALLS}:status`;
/** For `harperAgent.task`, on every version of Harper. No client's request goes this way. */
const TASK_CALLS = `${CALLS}:tasks`;
const TAKEN = 'taken';
const TAKE_WITHIN_MS = 4000;
/** The worker waits longer than the call is good for, so a call that it gave up on is never carried out. A stop always is. */
const WAIT_MS = TAKE_WITHIN_MS + 1000;

function open<Data>(name: string, listener?: (data: Data) => void): BroadcastChannel {
	const channel = new BroadcastChannel(name);
	if (listener) channel.onmessage = (event) => listener((event as { data: Data }).data);
	channel.unref();
	return channel;
}

const senders = new Map<string, BroadcastChannel>();

export function isStop({ operation, enabled }: OperationBody): boolean {
	return operation === SET_AGENT_CONFIG && enabled === false;
}

async function ask(name: string, body: OperationBody): Promise<Answer | undefined> {
	const expiresAt = isStop(body) ? Infinity : Date.now() + TAKE_WITHIN_MS;
	const call: Call = { replyTo: `${CALLS}:${randomUUID()}`, body, expiresAt };
	if (!senders.has(name)) senders.set(name, open(name));
	let replies: BroadcastChannel | undefined;
	let timer: NodeJS.Timeout | undefined;
	try {
		return await new Promise((resolve) => {
			timer = setTimeout(resolve, WAIT_MS, undefined);
			replies = open<Answer | typeof TAKEN>(call.replyTo, (reply) =>
				reply === TAKEN ? clearTimeout(timer) : resolve(reply)
			);
			senders.get(name)!.postMessage(call);
		});
	} finally {
		clearTimeout(timer);
		replies?.close();
	}
}

/** Carries an operation to the main thread. Gives undefined when nothing there takes it. */
export function askMainThread(body: OperationBody): Promise<Answer | undefined> {
	const urgent = body.operation === SET_AGENT_CONFIG && isSuperUser(body.hdb_user as HarperUser | undefined);
	return ask(urgent ? URGENT_CALLS : CALLS, body);
}

/** Harper's `get_status` as the first worker to answer has it. */
export function askWorkersForStatus(): Promise<Answer | undefined> {
	return ask(STATUS_CALLS, {});
}

export function askForTask(request: OperationBody): Promise<Answer | undefined> {
	return ask(TASK_CALLS, request);
}

function failed(error: unknown): Answer {
	const status = isRecord(error) && typeof error.statusCode === 'number' ? error.statusCode : 500;
	return { status, body: { error: messageOf(error), ...(error instanceof OperationError && error.details) } };
}

type Execute = (body: OperationBody) => Promise<unknown>;

async function answer({ replyTo, body, expiresAt }: Call, execute: Execute): Promise<void> {
	if (Date.now() > expiresAt) return;
	const replies = open(replyTo);
	try {
		replies.postMessage(TAKEN);
		replies.postMessage({ status: 200, body: await execute(body) });
	} catch (error) {
		replies.postMessage(failed(error));
	} finally {
		replies.close();
	}
}

export function answerWithStatus(status: () => Promise<unknown>): void {
	open<Call>(STATUS_CALLS, (call) => void answer(call, status));
}

export function answerTasks(execute: Execute): void {
	open<Call>(TASK_CALLS, (call) => void answer(call, execute));
}

/** Gives a function that takes the urgent calls now, without waiting for the event loop to reach them. */
export function answerWorkers(execute: Execute): () => void {
	const urgent = open<Call>(URGENT_CALLS, (call) => void answer(call, execute));
	function takeUrgent(): void {
		// Node takes a BroadcastChannel here, though its types do not say so.
		for (let next; (next = receiveMessageOnPort(urgent as unknown as MessagePort));) void answer(next.message, execute);
	}
	open<Call>(CALLS, (call) => {
		takeUrgent();
		void answer(call, execute);
	});
	return takeUrgent;
}
