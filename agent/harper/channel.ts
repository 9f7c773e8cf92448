import { randomUUID } from 'node:crypto';
import { BroadcastChannel } from 'node:worker_threads';
import { isRecord, messageOf } from '../../utility/values.ts';
import type { OperationBody } from '../host.ts';
import { OperationError } from '../host.ts';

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

/** What a starting worker says, with the `ports` on which it will serve the operations API. No client can send it. */
export const WORKER_STARTS = 'worker starts';

const CALLS = 'harper-agent-fetch';
const TAKEN = 'taken';
const TAKE_WITHIN_MS = 4000;
/** The worker waits longer than the call is good for, so a call that it gave up on is never carried out. */
const WAIT_MS = TAKE_WITHIN_MS + 1000;

function open<Data>(name: string, listener?: (data: Data) => void): BroadcastChannel {
	const channel = new BroadcastChannel(name);
	if (listener) channel.onmessage = (event) => listener((event as { data: Data }).data);
	channel.unref();
	return channel;
}

let calls: BroadcastChannel | undefined;

/** Carries an operation to the main thread. Gives undefined when nothing there takes it. */
export async function askMainThread(body: OperationBody): Promise<Answer | undefined> {
	const call: Call = { replyTo: `${CALLS}:${randomUUID()}`, body, expiresAt: Date.now() + TAKE_WITHIN_MS };
	let replies: BroadcastChannel | undefined;
	let timer: NodeJS.Timeout | undefined;
	try {
		return await new Promise((resolve) => {
			timer = setTimeout(resolve, WAIT_MS, undefined);
			replies = open<Answer | typeof TAKEN>(call.replyTo, (reply) =>
				reply === TAKEN ? clearTimeout(timer) : resolve(reply)
			);
			(calls ??= open(CALLS)).postMessage(call);
		});
	} finally {
		clearTimeout(timer);
		replies?.close();
	}
}

function failed(error: unknown): Answer {
	const status = isRecord(error) && typeof error.statusCode === 'number' ? error.statusCode : 500;
	return { status, body: { error: messageOf(error), ...(error instanceof OperationError && error.details) } };
}

export function answerWorkers(execute: (body: OperationBody) => Promise<unknown>): void {
	async function answer({ replyTo, body, expiresAt }: Call): Promise<void> {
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
	open<Call>(CALLS, (call) => void answer(call));
}
