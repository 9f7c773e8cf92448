import { FETCH_STATUS, HttpFetchError } from '../../utility/httpFetchError.ts';
import { explainWithoutTool, type Explanation } from '../../utility/fetch/explain.ts';
import type { LiveAgent } from '../conversation/liveAgent.ts';
import { OperationError, type Operations } from '../host.ts';
import type { HttpFetchTool } from '../tools/httpFetchTool.ts';
import { roomForResult } from '../tools/toolResult.ts';
import { CSV_HEADER, csvRow } from './fetchCsv.ts';
import type { FetchLog } from './fetchLog.ts';
import { listFields, summaryFields } from './fetchFields.ts';
import { summarize } from './fetchSummary.ts';
import { BOOLEAN, callerOf, DEFAULT_LIMIT, field, fields, fieldsOf, optional, TEXT } from './fields.ts';
import type { FetchCsvPage, FetchPage } from './replies.ts';

const explainFields = fields({
	url: TEXT,
	// The verdict says what is wrong with a method, as it would to the model.
	method: optional(field<unknown>('a method', {})),
	confidential: optional(BOOLEAN),
	untrusted: optional(BOOLEAN),
	typed: optional(BOOLEAN),
});

export interface ExplainReply extends Explanation {
	/** Where no entry of `allow` is needed: the setting that admits any such host. */
	admittedBy?: 'publicOnly' | 'httpFetch';
	/** Set while the agent sends nothing, whatever the policy says. */
	stopped?: true;
}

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

		async explain_agent_fetch(body): Promise<ExplainReply> {
			const { url, method, confidential = false, untrusted = confidential, typed } = explainFields(body);
			const explanation = await explain(url, method, { confidential, untrusted, typed, superUser: true });
			const admittedBy = httpFetchTool?.policy.publicOnly ? 'publicOnly' : 'httpFetch';
			return {
				...explanation,
				...(explanation.allowed && !explanation.rule && !explanation.wouldRefuse && { admittedBy }),
				...(!agent.settings.enabled && { stopped: true }),
			};
		},

		async list_agent_fetches(body): Promise<FetchPage | FetchCsvPage> {
			const { limit = DEFAULT_LIMIT, format, ...query } = listFields(body);
			const { fetches, next } = await fetchLog.page(query, limit);
			const { since, until, cursor } = query;
			if (format !== 'csv') return { fetches, next, since, until };
			const lines = [...(cursor ? [] : [CSV_HEADER]), ...fetches.map(csvRow)];
			return { csv: lines.map((line) => `${line}\r\n`).join(''), count: fetches.length, next, since, until };
		},

		async summarize_agent_fetches(body) {
			const { limit, ...query } = summaryFields(body);
			return summarize(fetchLog.records(query), limit);
		},
	} satisfies Operations;
}
