import { shorten } from '../../../../utility/text.ts';
import type { RunErrorCode, SessionRow, SessionStatus, WaitingFor } from '../../../conversation/rows.ts';
import { code, h, outside, prose, type Child } from '../ui/dom.ts';
import { relativeTime, sentence } from '../ui/format.ts';
import { badge, detail, notice, type Tone } from '../ui/widgets.ts';

type Ending = Pick<SessionRow, 'status' | 'errorCode' | 'lastError'>;

const MAX_ERROR_LENGTH = 2000;

const STATUSES: Record<SessionStatus, [Tone, string]> = {
	idle: ['plain', 'Idle'],
	running: ['busy', 'Running'],
	awaiting_approval: ['warn', 'Needs approval'],
	completed: ['good', 'Completed'],
	aborted: ['plain', 'Cancelled'],
	error: ['bad', 'Failed'],
};

const ASK = 'An administrator must look into it.';
const START_ANEW = 'Start a new conversation.';

/** What happened, and what to do where Retry alone does not help. */
const CAUSES: Record<RunErrorCode, [what: string, advice?: string]> = {
	model_unavailable: ['The model’s server is not working'],
	model_busy: ['The model’s server is too busy', 'Wait a little, and retry.'],
	model_spending_cap: ['The model’s account has reached its spending cap', ASK],
	model_misconfigured: ['The model is not set up correctly', ASK],
	model_refused: ['The model’s server refused the request'],
	model_context_full: ['The conversation is too long for the model', START_ANEW],
	model_content_filter: ['The model’s content filter withheld the reply', 'Try other words.'],
	model_reply_cut_off: ['The reply was cut off', 'Retry, or ask for a shorter answer.'],
	model_reply_unusable: ['The model’s reply could not be used'],
	max_turns: ['The agent used up its turns before it had an answer', 'Retry lets it go on from here.'],
	fetch_failed: ['Its page could not be fetched'],
	invalid_answer: ['The model’s answers were not accepted'],
	no_answer: ['The model gave no answer'],
	max_session_tokens: ['This conversation has used up its tokens', START_ANEW],
	max_user_tokens_per_day: ['Today’s tokens are used up', 'There are more after midnight, UTC.'],
	max_cost_usd: ['The spending limit has been reached'],
	cost_unknown: ['Spending is limited, and the model has no price', ASK],
	cancelled: ['The run was cancelled'],
	stopped: ['The agent was stopped during this run'],
	not_authorized: ['The user may no longer prompt the agent'],
	interrupted: ['Harper restarted during this run'],
	internal_error: ['Something went wrong inside the agent'],
};

function lookOf({ status, errorCode, lastError }: Ending): [Tone, string] {
	if (status === 'completed' && lastError) return ['warn', 'Unfinished'];
	return errorCode === 'stopped' ? ['plain', 'Stopped'] : STATUSES[status];
}

export function statusBadge(session: Ending): HTMLElement {
	return badge(...lookOf(session));
}

/** @param action For the latest run, which also gets advice. */
export function failureNotice(ending: Ending, action?: Child): HTMLElement {
	const { errorCode, lastError = '' } = ending;
	const [tone] = lookOf(ending);
	const [what, advice] = (errorCode && CAUSES[errorCode]) ?? [];
	const words = prose(sentence(shorten(lastError, MAX_ERROR_LENGTH)));
	const more = h('details', {}, h('summary', {}, 'Details'), h('p', {}, words), detail('Code:', errorCode));
	return notice(
		tone,
		what ?? 'The run gave no whole answer',
		action && advice,
		what ? tone !== 'plain' && more : words,
		action
	);
}

export function waitWords(wait: WaitingFor | undefined): Child {
	if (!wait) return 'Working';
	switch (wait.kind) {
		case 'slot':
			return 'Waiting for its turn, behind other runs';
		case 'model':
			return wait.fallback ? ['Waiting for the fallback model ', outside(wait.fallback)] : 'Waiting for the model';
		case 'tool':
			return ['Running ', code(wait.name)];
		default: {
			const why = wait.kind === 'rate_limit' ? 'is limiting requests' : 'failed';
			return [`The model’s server ${why}. It is asked again `, relativeTime(wait.until, 'future')];
		}
	}
}
