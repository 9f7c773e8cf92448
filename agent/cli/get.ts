import type { Format } from '../../utility/reading/types.ts';
import { createEngine } from '../../utility/fetch/engine.ts';
import { HttpFetchError } from '../../utility/httpFetchError.ts';
import type { HttpFetchResult } from '../../utility/reading/result.ts';
import { describeProblem } from '../config/problems.ts';
import { roomForResult } from '../tools/toolResult.ts';
import { FAILED, FINE, UsageError, type ExitCode } from './exit.ts';
import { loadConfig } from './loadConfig.ts';
import type { Shell } from './shell.ts';

export interface GetOptions {
	config?: string;
	format: Format;
	find?: string;
	select?: string;
	all?: boolean;
	json?: boolean;
}

/** Standard output holds the page alone, so that nothing in it can pass for a line of ours. */
function printResult({ stdout, stderr }: Shell, result: HttpFetchResult): void {
	const { status, contentType, finalUrl, title, note, matches, body, links, truncated, nextOffset, totalChars } =
		result;
	stderr.line([status < 400 ? 'green' : 'yellow', String(status)], ` ${contentType ?? 'no type'} ${finalUrl}`);
	if (title) stderr.line(['dim', 'title:'], ` ${title}`);
	if (result.shape) stderr.line(['dim', 'shape:'], ` ${result.shape}`);
	if (note) stderr.line(['yellow', 'note:'], ` ${note}`);
	if (matches?.length) stderr.line(['dim', 'matches at:'], ` ${matches.map(({ offset }) => offset).join(', ')}`);
	stdout.text(body);
	for (const { href, text } of links ?? []) stdout.line(`${href} ${text}`.trimEnd());
	if (nextOffset !== undefined) {
		stderr.line(
			['yellow', 'more follows:'],
			` this page has ${nextOffset} of ${totalChars} characters; --all prints all`
		);
	}
	if (truncated) stderr.line(['yellow', 'truncated:'], ' a size limit cut part of the response');
}

export async function get(shell: Shell, options: GetOptions, url: string): Promise<ExitCode> {
	const { stdout, stderr, variables } = shell;
	const { config, operationsPorts, errors, warnings } = loadConfig(options.config, variables, {
		secretsOptional: true,
		withoutAgent: true,
	});
	if (errors.length > 0) throw new UsageError(...errors.map(describeProblem));
	for (const warning of warnings) stderr.warn(describeProblem(warning));

	const engine = createEngine(config.httpFetch, { operationsPorts, variables, lenient: true });
	const maxResultBytes = options.all ? undefined : roomForResult(config.settings.maxToolResultBytes);
	try {
		const { format, find, select } = options;
		const result = await engine.fetch({ url, format, find, select }, { operator: true, maxResultBytes });
		if (options.json) stdout.json(result);
		else printResult(shell, result);
		return FINE;
	} catch (error) {
		if (!(error instanceof HttpFetchError)) throw error;
		const { code, message, reason, host, retryable } = error;
		if (reason === 'credential') throw new UsageError(message);
		if (!options.json) throw error;
		stdout.json({ error: code, message, reason, host, retryable });
		return FAILED;
	}
}
