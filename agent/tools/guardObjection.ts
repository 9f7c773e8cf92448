// The guard's decision on a call that is no single request: a `browse`, or a write to what was declared harmless.
import { reasonToWait } from '../../utility/gate/hold.ts';
import type { Decision } from '../../utility/gate/policy/verdict.ts';
import { HttpFetchError } from '../../utility/httpFetchError.ts';
import type { Hold } from './approval.ts';
import type { ToolContext } from './tool.ts';

/** The question for the approver, where the guard asks one. `risk` says how the call could carry data. */
export function guardHold(
	{ outcome, objections }: Decision,
	name: string,
	risk: string,
	ctx: ToolContext
): Hold | undefined {
	if (outcome !== 'held') return undefined;
	return { reason: reasonToWait(name, objections, `${risk}, and`, ctx), objections: [...objections] };
}

/** The error for the model, unless the call may run. */
export function guardRefusal(
	{ outcome, objections }: Decision,
	name: string,
	advice: string
): HttpFetchError | undefined {
	if (outcome === 'free' || outcome === 'waived') return undefined;
	const [reason, risk] = objections.includes('dataGuard')
		? ['confidential_data', 'carry confidential data']
		: ['untrusted_input', 'change something on the orders of text'];
	const message = `${name} refused by policy: it could ${risk} that was read before it (agent.httpFetch.dataGuard). ${advice}`;
	return new HttpFetchError('url_forbidden', message, { reason });
}
