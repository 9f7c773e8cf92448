import { untilAborted } from '../../utility/deadline.ts';
import type { Reply } from '../model/reply.ts';
import type { Ledger } from '../usage/ledger.ts';
import { overBudget, usedBy } from './budgets.ts';
import { failure, type Ending } from './endings.ts';
import { requestOf } from './modelRequest.ts';
import type { LiveRun } from './run.ts';
import type { Session } from './session.ts';
import { runOpenCalls } from './toolCalls.ts';
import type { Waiting } from './waiting.ts';

function repliesSincePrompt({ messages }: Session): number {
	const prompt = messages.findLastIndex(({ role }) => role === 'user');
	return messages.slice(prompt).filter(({ role }) => role === 'assistant').length;
}

/** Every reply of a model arrives here, so this is where all are counted. An empty one is kept for what it cost. */
async function askModel(run: LiveRun, name: string, ledger: Ledger, waiting: Waiting): Promise<Reply> {
	const { agent, session, signal } = run;
	const request = { ...requestOf(agent, session, signal), onWait: waiting.set };
	const reply = await untilAborted(signal, () => agent.model(name).reply(request)).finally(() => waiting.set());

	const { fault, faultCode: _code, faultSummary: _summary, ...message } = reply;
	const used = usedBy(request, reply);
	const writes = [
		ledger.record({ user: session.promptedBy, job: session.job, model: reply.model ?? name }, used),
		session.chargeParent(reply.usage, used),
		session.append({ role: 'assistant', ...message, ...(fault && { incomplete: true }) }),
	];
	// Whoever ends the run after a failed write must see what the other writes stored.
	await Promise.allSettled(writes);
	await Promise.all(writes);
	return reply;
}

/**
 * Takes turns until the model is done or an operator is needed. It throws when the model fails or the signal aborts.
 * A reply is stored before any of its calls runs, so a call without a result is never run again.
 */
export async function runLoop(run: LiveRun, ledger: Ledger, waiting: Waiting): Promise<Ending> {
	const { agent, session, side } = run;
	for (let turns = repliesSincePrompt(session); ; turns++) {
		if (!(await runOpenCalls(run))) return { status: 'awaiting_approval' };
		await run.beforeStep();
		const ending = side?.ending?.();
		if (ending) return ending;
		const { maxTurns } = agent.settings;
		const model = side?.model ?? agent.settings.model;
		if (turns >= maxTurns) {
			const lastError = `reached agent.maxTurns (${maxTurns}) without a final answer`;
			return { status: 'completed', errorCode: 'max_turns', lastError };
		}
		const over = await overBudget(run, model, ledger);
		if (over) return over;

		const { fault, faultCode, faultSummary, toolCalls } = await askModel(run, model, ledger, waiting);
		if (fault) return failure(faultCode ?? 'model_reply_unusable', fault, faultSummary);
		if (!toolCalls) return { status: 'completed' };
	}
}
