import { Interruption } from '../../utility/deadline.ts';
import { codeOf } from '../../utility/values.ts';
import { ClientError, ServerError } from './errors.ts';
import type { ModelErrorCode } from './modelError.ts';
import { fullContextIn } from './quirks.ts';

const SPENDING_CAP =
	/insufficient_quota|exceeded_current_quota|spend(?:ing)?[ _-](?:cap|limit)|budget[ _](?:has been )?exceeded|credit balance|credits? (?:are )?depleted|insufficient[ _](?:balance|credit)|specified (?:workspace )?API usage limits/i;
const CONTENT_FILTER =
	/content[ _-]?(?:filter|policy|management|moderation)|ResponsibleAIPolicy|invalid_prompt|data_?inspection_?failed|inappropriate content|Content Exists Risk|PROHIBITED_CONTENT|input was flagged/i;
const MALFORMED_CALL =
	/tool_use_failed|invalid sequence as part of ToolUse|malformed_(?:function_call|tool_use|model_output)/i;
const UNKNOWN_MODEL =
	/model_not_found|invalid[ _]model|model identifier is invalid|not a valid model|model not exist|API key not valid|does not support tools|on-demand throughput/i;
const RATE_LIMIT = /^rate_limit_(?:exceeded|error)$/;

/** The status, also where a gateway or a stream reports it inside a successful response. */
export function statusOf({ status, fields: { code, type } }: ServerError): number {
	if (status !== undefined) return status;
	if (typeof code === 'number' && code >= 400 && code < 600) return code;
	if (RATE_LIMIT.test(String(code)) || RATE_LIMIT.test(String(type))) return 429;
	if (type === 'overloaded_error') return 529;
	return [code, type].some((word) => word === 'server_error' || word === 'api_error') ? 500 : 0;
}

function codeOfRefusal(error: ServerError): ModelErrorCode {
	const { message, fields } = error;
	const status = statusOf(error);
	const words = `${JSON.stringify([fields.code, fields.type])} ${message}`;
	if (status === 402 || SPENDING_CAP.test(words)) return 'model_spending_cap';
	if (fullContextIn(error)) return 'model_context_full';
	if (CONTENT_FILTER.test(words)) return 'model_content_filter';
	if (MALFORMED_CALL.test(words)) return 'model_reply_unusable';
	if ([429, 503, 529].includes(status)) return 'model_busy';
	if (status === 408 || status >= 500) return 'model_unavailable';
	const isAboutEntry = [401, 403, 404, 405, 407].includes(status) || (status > 0 && status < 400);
	return isAboutEntry || UNKNOWN_MODEL.test(words) ? 'model_misconfigured' : 'model_refused';
}

/** The code for whatever a request threw. */
export function classify(error: unknown): ModelErrorCode {
	if (error instanceof ClientError) return error.refusal ? codeOfRefusal(error.refusal) : error.code;
	if (error instanceof ServerError) return codeOfRefusal(error);
	if (error instanceof Interruption) return 'model_unavailable';
	const code = codeOf(error);
	return code === 'url_forbidden' || code === 'too_many_redirects' ? 'model_misconfigured' : 'model_unavailable';
}
