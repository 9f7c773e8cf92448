import { listSome } from '../../../utility/text.ts';
import type { FetchSummary } from '../../operations/replies.ts';
import type { Shell } from '../shell.ts';
import { tableOn } from '../table.ts';

const HEADINGS = ['HOST', 'ALLOWED', 'REFUSED', 'WAIVED'];
const CAUTION =
	'an attacker may have chosen these hosts, since a page can tell the agent what to fetch; keep only those that you know and trust';

export interface Printing {
	json?: boolean;
	jsonl?: boolean;
}

export function printSummary({ stdout, stderr }: Shell, summary: FetchSummary, { json, jsonl }: Printing): void {
	const { hosts } = summary;
	if (json) stdout.json(summary);
	else if (jsonl) for (const host of hosts) stdout.jsonLine(host);
	else if (hosts.length === 0) stderr.line('no fetch matches');
	else
		tableOn(
			stdout,
			HEADINGS
		)(hosts.map(({ host, allowed, refused, waived = 0 }) => [host, allowed, refused, waived].map(String)));
}

export function printSuggestions(
	{ stdout, stderr }: Shell,
	{ refusals, confidential }: FetchSummary,
	{ json }: Printing
): void {
	const unlisted = refusals.filter(({ reason }) => reason === 'not_allowed');
	if (unlisted.length > 0) stderr.warn(CAUTION);
	else stderr.line('nothing to add to allow');

	if (json) stdout.json({ allow: unlisted.map(({ entry }) => entry), confidential });
	// An empty list, pasted, would remove the tool.
	else if (unlisted.length > 0) {
		stdout.line('allow:');
		for (const { entry, count } of unlisted)
			stdout.line(`  - '${entry.replaceAll("'", "''")}'`, ['dim', ` # ${count}`]);
	}

	if (confidential > 0) {
		stderr.line(
			`left out: ${confidential} confidential ${confidential === 1 ? 'record' : 'records'}, since a host name can carry data`
		);
	}
	const otherReasons = new Set(refusals.map(({ reason }) => reason).filter((reason) => reason !== 'not_allowed'));
	if (otherReasons.size > 0) stderr.line(`left out: what allow does not decide (${listSome([...otherReasons], 20)})`);
}
