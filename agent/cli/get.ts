import type { Format } from '../../utility/reading/types.ts';
import { createEngine } from '../../utility/fetch/engine.ts';
import { HttpFetchError } from '../../utility/fetch/errors.ts';
import type { HttpFetchResult } from '../../utility/fetch/result.ts';
import { describeProblem } from '../config/problems.ts';
import { roomForResult } from '../tools/toolResult.ts';
import { httpFetchToolOn } from '../tools/httpFetchTool.ts';
import { FAILED, FINE, UsageError, type ExitCode } from './exit.ts';
import { loadConfig } from './loadConfig.ts';
import { stderr, stdout, warn } from './output.ts';

export interface GetOptions {
	config?: string;
	format: Format;
	all?: boolean;
	json?: boolean;
}

/** Standard output holds the page alone, so that nothing in it can pass for a line of ours. */
function printResult(result: HttpFetchResult): void {
	const { status, contentType, finalUrl, title, body, links, truncated, nextOffset, totalChars } = result;
	stderr.line([status < 400 ? 'green' : 'yellow', String(status)], ` ${contentType ?? 'no type'} ${finalUrl}`);
	if (title) stderr.line(['dim', 'title:'], ` ${title}`);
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

export async function get(url: string, options: GetOptions): Promise<ExitCode> {
	const { config, operationsPorts, errors, warnings } = loadConfig(options.config, process.env);
	if (errors.length > 0) throw new UsageError(...errors.map(describeProblem));
	warnings.map(describeProblem).forEach(warn);

	const tool = httpFetchToolOn(createEngine(config.httpFetch, { operationsPorts }));
	const maxResultBytes = options.all ? undefined : roomForResult(config.settings.maxToolResultBytes);
	try {
		const result = await tool.handler(
			{ url, format: options.format },
			{ sessionId: 'get', operator: true, maxResultBytes }
		);
		if (options.json) stdout.json(result);
		else printResult(result);
		return FINE;
	} catch (error) {
		if (!(error instanceof HttpFetchError && options.json)) throw error;
		const { code, message, reason, host, retryable } = error;
		stdout.json({ error: code, message, reason, host, retryable });
		return FAILED;
	}
}
