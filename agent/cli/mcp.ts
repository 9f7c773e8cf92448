import { valueAt } from '../../utility/values.ts';
import { randomUUID } from 'node:crypto';
import { shorten } from '../../utility/text.ts';
import { Approvals } from '../mcp/approvals.ts';
import { serveMcp } from '../mcp/stdio.ts';
import { guardHoldsAll, NOTHING_REACHABLE, ownPolicy } from '../service/ownPolicy.ts';
import { buildHttpFetchTool, type Audit } from '../tools/httpFetchTool.ts';
import { FINE, UsageError, type ExitCode } from './exit.ts';
import { openConfigFile } from './openConfigFile.ts';
import type { Output } from './output.ts';
import type { Shell } from './shell.ts';

const MAX_WARNING = 500;
/** Some clients cut a result of 50,000 characters, or put it in a file. */
const MAX_RESULT_BYTES = 48_000;

/** A line before each request leaves, and one with the same `id` when its call ends. */
function auditOn(log: Output): Audit {
	return () => {
		const [time, id] = [Date.now(), randomUUID()];
		return async (record) => {
			if (!log.log({ time, id, ...record, durationMs: Date.now() - time }))
				throw new Error('nothing reads standard error, and no request leaves without a record');
		};
	};
}

export async function mcp(shell: Shell, options: { config?: string }): Promise<ExitCode> {
	const { stderr, variables } = shell;
	const file = options.config === undefined ? undefined : openConfigFile(options.config, variables);
	const { httpFetch, operationsPorts, settings, errors, warnings } = ownPolicy({
		base: { publicOnly: true },
		variables,
		file,
		uses: ['maxToolResultBytes', 'approvalHours'],
	});
	if (errors.length > 0) throw new UsageError(...errors);
	for (const warning of warnings) stderr.log({ warning });
	const tool = buildHttpFetchTool(httpFetch, { operationsPorts, variables, audit: auditOn(stderr) });
	if (!tool) stderr.log({ warning: 'the policy removes http_fetch, so no tool is offered' });

	const policy = typeof httpFetch === 'boolean' ? {} : httpFetch;
	if (guardHoldsAll(policy)) {
		const unless =
			valueAt(policy, ['dataGuard', 'action']) === 'refuse' ? '' : ', unless the client can ask its user (elicitation)';
		stderr.log({ warning: NOTHING_REACHABLE + unless });
	}
	const { maxToolResultBytes: maxResultBytes = MAX_RESULT_BYTES, approvalHours } = settings;
	await serveMcp(tool && { tool, policy, maxResultBytes, approvals: new Approvals(tool, approvalHours) }, {
		input: shell.stdin,
		output: shell.rawStdout,
		stop: shell.catchInterrupt(),
		onError: ({ message }) => stderr.log({ warning: shorten(message, MAX_WARNING) }),
	});
	return FINE;
}
