import { DAY_MS } from '../../utility/config/time.ts';
import { dayOf, type Ledger } from './ledger.ts';
import { addTotals, NO_TOTALS, tokensIn } from './totals.ts';
import type { UsageGroup, UsageReport, UsageTotals } from './types.ts';

export interface UsageQuery {
	/** In epoch milliseconds. The whole of its day counts. */
	since?: number;
	groupBy?: UsageGroup;
}

const DEFAULT_DAYS = 30;
const MAX_GROUPS = 1000;
/** A later year has more than four digits, and would sort before this one. */
const LAST_DAY = Date.UTC(9999, 11, 31);

export async function usageReport(ledger: Ledger, query: UsageQuery): Promise<Omit<UsageReport, 'node'>> {
	const { groupBy = 'user' } = query;
	const since = dayOf(Math.min(LAST_DAY, query.since ?? Date.now() - (DEFAULT_DAYS - 1) * DAY_MS));
	const sums = new Map<string | null, UsageTotals>();
	for await (const row of ledger.rowsSince(since)) {
		const key = row[groupBy] ?? null;
		sums.set(key, addTotals(sums.get(key) ?? NO_TOTALS, row));
	}
	const groups = [...sums].map(([key, totals]) => ({ key, ...totals }));
	if (groupBy !== 'day') groups.sort((a, b) => tokensIn(b) - tokensIn(a));
	const total = [...sums.values()].reduce(addTotals, NO_TOTALS);
	const omitted = groups.splice(MAX_GROUPS).length;
	return { since, groupBy, total, groups, ...(omitted > 0 && { omitted }) };
}
