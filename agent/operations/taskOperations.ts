import { MAX_URL_LENGTH } from '../../utility/gate/policy/url.ts';
import { OperationError, type Operations } from '../host.ts';
import { TaskError, type RunTask } from '../tasks/runTask.ts';
import { MAX_TIMEOUT_MS } from '../tasks/tasks.ts';
import type { TaskRequest } from '../tasks/types.ts';
import { callerOf, field, fields, NAME, optional, text, TEXT, whole } from './fields.ts';

const DATA = optional(field<unknown>('any JSON value', {}));

const taskFields = fields({
	instructions: TEXT,
	schema: field<TaskRequest['schema']>('a JSON Schema, as an object', { type: 'object' }),
	input: DATA,
	publicInput: DATA,
	url: optional(text(MAX_URL_LENGTH)),
	model: optional(NAME),
	timeoutMs: optional(whole(1, MAX_TIMEOUT_MS)),
});

export function taskOperations({ tasks }: { tasks: { run: RunTask } }) {
	return {
		async agent_task(body) {
			let request: TaskRequest;
			try {
				request = taskFields(body);
			} catch (error) {
				throw error instanceof OperationError ? new TaskError('invalid_task', error.message) : error;
			}
			return tasks.run(request, { user: callerOf(body) });
		},
	} satisfies Operations;
}
