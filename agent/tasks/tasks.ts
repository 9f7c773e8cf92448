import { anySignal } from '../../utility/anySignal.ts';
import { parseDestination, parseSite } from '../../utility/gate/policy/url.ts';
import { shorten } from '../../utility/text.ts';
import { messageOf } from '../../utility/values.ts';
import type { Ending } from '../conversation/endings.ts';
import { REFUSES_WORK, type LiveAgent } from '../conversation/liveAgent.ts';
import type { Runs } from '../conversation/runs.ts';
import type { SessionStore } from '../conversation/session.ts';
import { isOutage } from '../model/modelError.ts';
import { toJson } from '../tools/toolResult.ts';
import { TaskError, type RunTask, type TaskOptions } from './runTask.ts';
import { compileSchema, isDeeperThan } from '../../utility/config/answerSchema.ts';
import { Task } from './task.ts';
import type { TaskErrorCode, TaskRequest, TaskResult } from './types.ts';

interface Parts {
	agent: LiveAgent;
	runs: Runs;
	sessions: SessionStore;
}

export const MAX_TIMEOUT_MS = 3_600_000;
const DEFAULT_TIMEOUT_MS = 300_000;
const MAX_QUEUED = 1000;
const MAX_INPUT_CHARS = 1_000_000;
const MAX_INPUT_DEPTH = 100;

function codeOf({ errorCode }: Ending): TaskErrorCode {
	if (errorCode === 'fetch_failed' || errorCode === 'invalid_answer' || errorCode === 'no_answer') return errorCode;
	if (errorCode === 'cancelled' || errorCode === 'stopped' || errorCode === 'not_authorized') return 'stopped';
	if (errorCode?.startsWith('max_') || errorCode === 'cost_unknown') return 'budget_exceeded';
	// A store that fails would fail any other task too.
	return isOutage(errorCode) || errorCode === 'internal_error' ? 'model_unavailable' : 'model_error';
}

function urlOf(given: string): URL {
	try {
		return parseDestination('a task', parseSite(given)?.href ?? given).url;
	} catch (error) {
		throw new TaskError('invalid_task', messageOf(error));
	}
}

function checkRequest({ agent }: Parts, request: TaskRequest): void {
	for (const key of ['input', 'publicInput'] as const) {
		if (isDeeperThan(request[key], MAX_INPUT_DEPTH)) {
			throw new TaskError('invalid_task', `${key} is nested more than ${MAX_INPUT_DEPTH} deep`);
		}
		if (toJson(request[key]).length > MAX_INPUT_CHARS) {
			throw new TaskError('invalid_task', `${key} has more than ${MAX_INPUT_CHARS} characters`);
		}
	}
	try {
		compileSchema(request.schema);
	} catch (error) {
		throw new TaskError('invalid_task', messageOf(error));
	}
	try {
		if (request.model !== undefined) agent.model(request.model);
	} catch (error) {
		throw new TaskError('invalid_task', `model cannot be used: ${shorten(messageOf(error), 500)}`);
	}
}

async function run(parts: Parts, request: TaskRequest, options: TaskOptions): Promise<TaskResult> {
	const { agent, runs, sessions } = parts;
	const {
		instructions,
		schema,
		input,
		publicInput,
		model = agent.settings.model,
		timeoutMs = DEFAULT_TIMEOUT_MS,
	} = request;
	const { user, job, untrustedUrl } = options;
	checkRequest(parts, request);
	const url = request.url === undefined ? undefined : urlOf(request.url);
	const session = sessions.createTask(user, model, job);
	// A job's URLs are made of a row, which an auditor may not learn from the fetch log.
	const inherited = job === undefined ? undefined : { confidential: true };
	const task = new Task(agent, session, {
		instructions,
		schema,
		input,
		publicInput,
		model,
		url,
		untrustedUrl,
		inherited,
	});
	if (runs.queuedOf(user) >= MAX_QUEUED) {
		throw new TaskError(
			'too_many_tasks',
			`${MAX_QUEUED} of your tasks wait already; send this one when some have ended`
		);
	}
	if (!agent.settings.enabled) throw new TaskError('stopped', REFUSES_WORK);

	const late = new AbortController();
	const stop = anySignal([agent.admit(), options.signal, late.signal]);
	const timer = setTimeout(() => late.abort(new TaskError('timeout', `the task took over ${timeoutMs} ms`)), timeoutMs);
	const ending = await runs
		.runTask(session, task, task.prepare, stop.signal)
		.catch((error: unknown) => {
			if (!stop.signal.aborted) throw error;
		})
		.finally(() => {
			clearTimeout(timer);
			stop.close();
		});
	const begun = ending && { usage: session.usage, session_id: session.id };
	const { accepted, failure } = task.answer!;
	if (begun && accepted && !ending.errorCode) return { ...accepted, ...begun };
	if (failure) throw new TaskError('invalid_task', failure.message, begun ?? undefined);
	const { reason } = stop.signal;
	if (reason instanceof TaskError) throw new TaskError(reason.code, reason.message, begun ?? undefined);
	throw ending ? new TaskError(codeOf(ending), ending.lastError!, begun!) : new TaskError('stopped', messageOf(reason));
}

/** Tasks that stand alone: those of `agent_task`, of applications and of jobs. */
export function tasksOn(parts: Parts): { run: RunTask } {
	return { run: (request, options) => run(parts, request, options) };
}
