import { FETCH_STATUS, HttpFetchError } from '../../utility/httpFetchError.ts';
import { explainWithoutTool } from '../../utility/fetch/explain.ts';
import type { LiveAgent } from '../conversation/liveAgent.ts';
import { OperationError, type Operations } from '../host.ts';
import type { HttpFetchTool } from '../tools/httpFetchTool.ts';
import { roomForResult } from '../tools/toolResult.ts';
import type { FetchLog } from './fetchLog.ts';
import { summarize } from './fetchSummary.ts';
import {
	callerOf,
	FETCH_FILTERS,
	fetchLogQueryOf,
	fieldsOf,
	limitOf,
	optionalBoolean,
	requiredText,
} from './fields.ts';

interface Parts {
	agent: LiveAgent;
	fetchLog: FetchLog;
	httpFetchTool: HttpFetchTool | undefined;
}

function asOperationError(error: unknown): never {
	if (!(error instanceof HttpFetchError)) throw error;
	const { code, message, retryable, host, reason } = error;
	throw new OperationError(FETCH_STATUS[code], message, { code, retryable, host, reason });
}

export function fetchOperations({ agent, fetchLog, httpFetchTool }: Parts) {
	const explain: HttpFetchTool['explain'] = httpFetchTool?.explain.bind(httpFetchTool) ?? explainWithoutTool;
	return {
		async agent_http_fetch(body) {
			const signal = agent.admit();
			if (!httpFetchTool) throw new OperationError(409, 'http_fetch is disabled by agent.httpFetch');
			const user = callerOf(body);
			const maxResultBytes = roomForResult(agent.settings.maxToolResultBytes);
			// No conversation has such an id, so the two never share a kept page or a place in the log.
			const ctx = { sessionId: `operator:${user}`, operator: true, user, signal, maxResultBytes };
			return httpFetchTool.handler(fieldsOf(body), ctx).catch((error) => {
				if (signal.aborted) throw new OperationError(409, String(signal.reason));
				return asOperationError(error);
			});
		},

		async explain_agent_fetch(body) {
			const fields = fieldsOf(body, ['url', 'method', 'confidential']);
			const confidential = optionalBoolean(fields, 'confidential');
			return explain(requiredText(fields, 'url'), fields.method, { confidential });
		},

		async list_agent_fetches(body) {
			const fields = fieldsOf(body, [...FETCH_FILTERS, 'cursor']);
			return fetchLog.page(fetchLogQueryOf(fields), limitOf(fields));
		},

		async summarize_agent_fetches(body) {
			const fields = fieldsOf(body, FETCH_FILTERS);
			const limit = fields.limit === undefined ? undefined : limitOf(fields);
			return summarize(fetchLog.records(fetchLogQueryOf(fields)), limit);
		},
	} satisfies Operations;
}
