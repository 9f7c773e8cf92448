import { Agent, request } from 'undici';
import type { AgentOperation } from '../../utility/hdbTerms.ts';
import { shorten } from '../../utility/text.ts';
import { codeOf, isRecord, messageOf, valueAt } from '../../utility/values.ts';
import { OperationError } from '../host.ts';
import { findEndpoint, type EndpointOptions } from './endpoint.ts';
import type { Shell } from './shell.ts';

const TIMEOUT_MS = 30_000;
/** These can read a whole table before they answer. */
const SCANS: AgentOperation[] = ['summarize_agent_fetches', 'get_agent_job', 'list_agent_jobs', 'list_agent_job_rows'];
const SCAN_TIMEOUT_MS = 600_000;

export interface HarperOptions extends EndpointOptions {
	json?: boolean;
}

/** `expected` is a key that the reply must have, which tells Harper from another server on that port. */
export type Operate = <Reply>(
	operation: AgentOperation,
	fields: object,
	expected: keyof Reply & string,
	signal?: AbortSignal
) => Promise<Reply>;

function advice(status: number, error: string): string {
	if (status === 401) return '; CLI_TARGET_USERNAME and CLI_TARGET_PASSWORD must name a Harper user';
	return /^Operation .* not found/.test(error) ? '; the agent plugin is not loaded there' : '';
}

/** Gives undefined when Harper answers with one of those statuses. */
export function unlessStatus<Reply>(reply: Promise<Reply>, ...statuses: number[]): Promise<Reply | undefined> {
	return reply.catch((error: unknown) => {
		if (error instanceof OperationError && statuses.includes(error.statusCode)) return undefined;
		throw error;
	});
}

export function operationsClient({ variables }: Shell, options: EndpointOptions): Operate {
	const { url, socketPath, authorization } = findEndpoint(options, variables);
	const dispatcher = new Agent({ connect: { socketPath }, bodyTimeout: TIMEOUT_MS });
	const headers = { 'content-type': 'application/json', accept: 'application/json', authorization };
	const where = socketPath ?? url.origin;

	return async <Reply>(
		operation: AgentOperation,
		fields: object,
		expected: string,
		signal?: AbortSignal
	): Promise<Reply> => {
		const body = JSON.stringify({ operation, ...fields });
		const headersTimeout = SCANS.includes(operation) ? SCAN_TIMEOUT_MS : TIMEOUT_MS;
		const response = await request(url, { method: 'POST', headers, body, dispatcher, headersTimeout, signal }).catch(
			(cause: unknown) => {
				const code = codeOf(cause) ?? messageOf(cause);
				const question = code === 'ENOENT' || code === 'ECONNREFUSED' ? '; is it running?' : '';
				throw new Error(`cannot reach Harper at ${where} (${code})${question}`, { cause });
			}
		);
		const status = response.statusCode;
		const reply: unknown = await response.body.json().catch(() => undefined);
		if (status === 200 && isRecord(reply) && expected in reply) return reply as Reply;

		const given = valueAt(reply, ['error']);
		if (given === undefined) throw new Error(`${where} answered ${status}, and not as Harper's operations API does`);
		const error = shorten(messageOf(given), 1000);
		throw new OperationError(status, `${operation} answered ${status}: ${error}${advice(status, error)}`);
	};
}
