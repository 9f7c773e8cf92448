import type { Host, Operations } from '../host.ts';
import type { Ledger } from '../usage/ledger.ts';
import { usageReport } from '../usage/report.ts';
import { USAGE_GROUPS, type UsageReport } from '../usage/types.ts';
import { choice, fields, optional, TIME } from './fields.ts';

const usageFields = fields({ since: optional(TIME), groupBy: optional(choice(USAGE_GROUPS)) });

export function usageOperations({ node }: Pick<Host, 'node'>, ledger: Ledger) {
	return {
		async get_agent_usage(body): Promise<UsageReport> {
			return { node, ...(await usageReport(ledger, usageFields(body))) };
		},
	} satisfies Operations;
}
