import { tokensIn } from '../usage/totals.ts';
import type { UsageGroup, UsageReport, UsageTotals } from '../usage/types.ts';
import { FINE, type ExitCode } from './exit.ts';
import { operationsClient, type HarperOptions } from './operationsClient.ts';
import type { Span } from './output.ts';
import type { Shell } from './shell.ts';
import { tableOn } from './table.ts';

interface UsageOptions extends HarperOptions {
	since?: number;
	by?: UsageGroup;
}

const HEADINGS = ['REPLIES', 'TOKENS', 'PROMPT', 'CACHED', 'COMPLETION', 'ESTIMATED', 'USD'];

function cellsOf(totals: UsageTotals): Span[] {
	const { replies, promptTokens, cachedTokens, completionTokens, estimatedTokens, costUsd } = totals;
	const counts = [replies, tokensIn(totals), promptTokens, cachedTokens, completionTokens, estimatedTokens];
	return [...counts.map((count) => count.toLocaleString('en-US')), costUsd?.toFixed(4) ?? '-'];
}

export async function usage(shell: Shell, options: UsageOptions): Promise<ExitCode> {
	const { stdout, stderr } = shell;
	const query = { since: options.since, groupBy: options.by };
	const report = await operationsClient(shell, options)<UsageReport>('get_agent_usage', query, 'groups');
	if (options.json) {
		stdout.json(report);
		return FINE;
	}

	const { node, since, groupBy, groups, total, omitted } = report;
	const rows = groups.map((group): Span[] => [group.key ?? '(no job)', ...cellsOf(group)]);
	tableOn(stdout, [groupBy.toUpperCase(), ...HEADINGS])([...rows, [['bold', 'total'], ...cellsOf(total)]]);
	stderr.line(`this is what ${node} has used since the start of ${since}, in UTC`);
	if (omitted) stderr.line(`${omitted} more rows count only in the total`);
	if (total.costUsd !== undefined && total.unpricedReplies > 0) {
		stderr.line(`the cost leaves out replies of models without pricing (${total.unpricedReplies})`);
	}
	return FINE;
}
