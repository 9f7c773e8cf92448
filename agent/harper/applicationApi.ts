// `harperAgent`, the global through which an application's resources.js runs a task. It runs on Harper's workers.
import { isRecord, messageOf } from '../../utility/values.ts';
import type { HarperAgent, TaskErrorCode, TaskResult } from '../tasks/types.ts';
import { toJson } from '../tools/toolResult.ts';
import { askForTask } from './channel.ts';

function failure(statusCode: number, { error, ...details }: { error: string; code: TaskErrorCode }): Error {
	return Object.assign(new Error(error), { name: 'TaskError', statusCode }, details);
}

/** A row of Harper's is a proxy, which cannot be sent to another thread. */
function asJson(request: object): Record<string, unknown> {
	try {
		return JSON.parse(toJson(request));
	} catch (error) {
		throw failure(400, { error: `a task must be plain data: ${messageOf(error)}`, code: 'invalid_task' });
	}
}

async function task<Value>(request: unknown): Promise<TaskResult<Value>> {
	if (!isRecord(request))
		throw failure(400, { error: 'a task is { instructions, schema, ... }', code: 'invalid_task' });
	const answer = await askForTask(asJson(request));
	if (!answer) throw failure(503, { error: "the agent does not answer; see Harper's log", code: 'stopped' });
	if (answer.status === 200) return answer.body as TaskResult<Value>;
	throw failure(answer.status, { code: 'stopped', ...(answer.body as { error: string }) });
}

export function offerToApplications(): void {
	const harperAgent: HarperAgent = Object.freeze({ task });
	Object.assign(globalThis, { harperAgent });
}
