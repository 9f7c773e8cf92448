import { fixedBytes, type ModelRequest } from '../model/request.ts';
import type { Reply } from '../model/reply.ts';
import { bytesOf, TOKENS_PER_BYTE, tokensSpent } from '../model/tokens.ts';
import type { Ledger } from '../usage/ledger.ts';
import { totalsOfReply } from '../usage/totals.ts';
import type { UsageTotals } from '../usage/types.ts';
import { failure, type Ending } from './endings.ts';
import { requestOf, tokensOf } from './modelRequest.ts';
import type { LiveRun } from './run.ts';
import type { Waiting } from './waiting.ts';

const START_ANEW = 'Waiting does not help; start a new conversation';

function overTokens({ agent, side, session: { root } }: LiveRun): Ending | undefined {
	const { maxSessionTokens } = agent.settings;
	const spent = tokensOf({ agent, session: root, side: root.isSide ? side : undefined }) + root.sideTokens;
	if (spent < maxSessionTokens) return undefined;
	const used = `this conversation has used ${spent} tokens`;
	return failure('max_session_tokens', `reached agent.maxSessionTokens (${maxSessionTokens}): ${used}. ${START_ANEW}`);
}

/** A cost that is not known could be any, so a model without pricing is not called. */
function overCost({ agent, session: { root } }: LiveRun, model: string): Ending | undefined {
	const { maxCostUsd } = agent.settings;
	if (maxCostUsd === undefined) return undefined;
	const { costUsd = 0 } = root.usage;
	if (costUsd >= maxCostUsd) {
		const cost = `this conversation has cost $${costUsd.toFixed(4)}`;
		return failure('max_cost_usd', `reached agent.maxCostUsd (${maxCostUsd}): ${cost}. ${START_ANEW}`);
	}
	if (agent.model(model).priced) return undefined;
	return failure('cost_unknown', `agent.maxCostUsd is set, so give the model ${model} and its fallbacks a pricing`);
}

/** Why the model may not be called again, if it may not. A side conversation draws on its parent's budgets. */
export function overBudget(run: LiveRun, model: string): Ending | undefined {
	return overTokens(run) ?? overCost(run, model);
}

/** Our estimate of what the model will read. */
export function promptTokensOf(request: ModelRequest): number {
	const tokens = Math.ceil((fixedBytes(request) + bytesOf(request.messages)) * TOKENS_PER_BYTE);
	return Math.min(tokens, request.contextTokens ?? Infinity);
}

/** Takes a turn that calls the model and records its use, if the user's tokens for the day allow it. */
export async function withinDay(
	run: LiveRun,
	{ allowance }: Ledger,
	waiting: Waiting,
	turn: () => Promise<Ending | undefined>
): Promise<Ending | undefined> {
	const { agent, session, signal } = run;
	const { maxUserTokensPerDay: limit, maxTokens } = agent.settings;
	if (limit === undefined) return turn();
	const tokens = promptTokensOf(requestOf(run, signal)) + maxTokens;
	const onWait = (): void => waiting.set({ reason: 'slot' });
	const release = await allowance
		.claim({ user: session.promptedBy, tokens, limit, signal, onWait })
		.finally(() => waiting.set());
	if (release) return turn().finally(release);
	const advice = "This user's count starts anew at midnight UTC";
	return failure('max_user_tokens_per_day', `reached agent.maxUserTokensPerDay (${limit}). ${advice}`);
}

/** What a request and its reply used. The reply must not be among the request's messages yet. */
export function usedBy(request: ModelRequest, reply: Reply): UsageTotals {
	const spent = (messages: Parameters<typeof tokensSpent>[0]): number =>
		tokensSpent(messages, fixedBytes(request), request.contextTokens);
	const { messages } = request;
	return totalsOfReply(reply.usage, () => spent([...messages, { role: 'assistant', ...reply }]) - spent(messages));
}
