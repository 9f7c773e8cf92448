// The data guard's objection to a call that is no single request: a `browse`, or a write to what was declared harmless.
import { HttpFetchError } from '../../utility/httpFetchError.ts';
import type { Policy } from '../../utility/gate/policy/policy.ts';
import { listSome } from '../../utility/text.ts';
import type { Hold, ToolContext } from '../types.ts';

const RULE = 'dataGuard';
const SETTING = `agent.httpFetch.${RULE}`;
const MAX_NAMED_READS = 10;

/** The question for the approver, where the guard asks one. */
export function guardHold(policy: Policy, call: string, risk: string, ctx: ToolContext): Hold | undefined {
	if (policy.reportOnly || policy.dataGuard?.action !== 'approve') return undefined;
	const read = listSome(ctx.conversation?.read ?? [], MAX_NAMED_READS);
	const reason = `${call} needs approval (${SETTING}): confidential_data. ${risk}, and may carry what the model had read: ${read}`;
	return { reason, objections: [RULE] };
}

/** The error for the model, unless an approval or `reportOnly` lets the call run. */
export function guardRefusal(policy: Policy, name: string, why: string, ctx: ToolContext): HttpFetchError | undefined {
	const approved = policy.dataGuard?.action === 'approve' && ctx.approvedObjections?.includes(RULE);
	if (approved || policy.reportOnly) return undefined;
	const message = `${name} refused by policy: it could carry confidential data that was read before it (${SETTING}). ${why}`;
	return new HttpFetchError('url_forbidden', message, { reason: 'confidential_data' });
}
