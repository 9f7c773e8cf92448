import { untilAborted } from '../../utility/deadline.ts';
import type { Ledger } from '../usage/ledger.ts';
import { NO_TOTALS } from '../usage/totals.ts';
import { overBudget, promptTokensOf, usedBy, withinDay } from './budgets.ts';
import { failure, type Ending } from './endings.ts';
import { requestOf } from './modelRequest.ts';
import { modelOf, type LiveRun } from './run.ts';
import type { Session } from './session.ts';
import { runOpenCalls } from './toolCalls.ts';
import type { Waiting } from './waiting.ts';

function repliesSincePrompt({ messages }: Session): number {
	const prompt = messages.findLastIndex(({ role }) => role === 'user');
	return messages.slice(prompt).filter(({ role }) => role === 'assistant').length;
}

/**
 * Every reply of a model arrives here, so this is where all are counted. An empty one is kept for what it cost.
 * Gives the run's ending, unless the reply has calls.
 */
async function askModel(run: LiveRun, name: string, ledger: Ledger, waiting: Waiting): Promise<Ending | undefined> {
	const { agent, session, signal } = run;
	const request = { ...requestOf(run, signal), onWait: waiting.set };
	const spender = { user: session.promptedBy, job: session.job, model: name };
	const reply = await untilAborted(signal, () => agent.model(name).reply(request))
		.finally(() => waiting.set())
		.catch(async (error) => {
			// A server bills a request that is given up, so cancelling must be no way round a budget.
			const used = { ...NO_TOTALS, estimatedTokens: promptTokensOf(request) };
			if (signal.aborted) await ledger.record(spender, used).catch(() => {});
			throw error;
		});

	const { fault, faultCode, faultSummary, ...message } = reply;
	const used = usedBy(request, reply);
	const writes = [
		ledger.record({ ...spender, model: reply.model ?? name }, used),
		session.chargeParent(reply.usage, used),
		session.append({ role: 'assistant', ...message, ...(fault && { incomplete: true }) }),
	];
	// Whoever ends the run after a failed write must see what the other writes stored.
	await Promise.allSettled(writes);
	await Promise.all(writes);
	if (fault) return failure(faultCode ?? 'model_reply_unusable', fault, faultSummary);
	return reply.toolCalls ? undefined : { status: 'completed' };
}

async function takeTurn(run: LiveRun, ledger: Ledger, waiting: Waiting): Promise<Ending | undefined> {
	const model = modelOf(run);
	return overBudget(run, model) ?? withinDay(run, ledger, waiting, () => askModel(run, model, ledger, waiting));
}

/**
 * Takes turns until the model is done or an operator is needed. It throws when the model fails or the signal aborts.
 * A reply is stored before any of its calls runs, so a call without a result is never run again.
 */
export async function runLoop(run: LiveRun, ledger: Ledger, waiting: Waiting): Promise<Ending> {
	const { agent, session, side } = run;
	if (side) return side.drive(run, () => takeTurn(run, ledger, waiting));
	for (let turns = repliesSincePrompt(session); ; turns++) {
		if (!(await runOpenCalls(run))) return { status: 'awaiting_approval' };
		await run.beforeStep();
		const { maxTurns } = agent.settings;
		if (turns >= maxTurns) {
			const lastError = `reached agent.maxTurns (${maxTurns}) without a final answer`;
			return { status: 'completed', errorCode: 'max_turns', lastError };
		}
		const ending = await takeTurn(run, ledger, waiting);
		if (ending) return ending;
	}
}
