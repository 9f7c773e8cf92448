import { MASK } from '../../utility/config/configError.ts';
import type { Variables } from '../../utility/config/variables.ts';
import { createEngine } from '../../utility/fetch/engine.ts';
import { explain, type Explanation } from '../../utility/fetch/explain.ts';
import { withAgentDefaults } from '../config/agentDefaults.ts';
import type { LoadedConfig } from './loadConfig.ts';
import type { Output, Span } from './output.ts';

export interface UrlReport extends Explanation {
	url: string;
	method: string;
	/** Set when the name passed, and its addresses were not looked up. */
	unresolved?: true;
	/** What `reportOnly` would waive once something confidential has been read. */
	wouldRefuseAfterReading?: Explanation['wouldRefuse'];
}

export interface VerdictOptions {
	method?: string;
	resolve: boolean;
	confidential?: boolean;
}

const AFTER_READING = { allow: 'allowed', ask: 'needs approval', refuse: 'refused' };

export async function judgeUrls(
	{ config, operationsPorts }: LoadedConfig,
	variables: Variables,
	urls: readonly string[],
	{ method = 'GET', resolve, confidential }: VerdictOptions
): Promise<UrlReport[]> {
	const engine = createEngine(withAgentDefaults(config.httpFetch), { operationsPorts, variables, lenient: true });
	const verdicts: UrlReport[] = [];
	// One at a time, so that a long list does not queue lookups against their deadlines.
	for (const url of urls) {
		const explanation = await explain(engine, url, method, {
			lookUp: resolve,
			confidential,
			untrusted: confidential === true,
		});
		const { addresses, allowed, needsApproval, dataGuard } = explanation;
		const shown = url.replace(/^([^/?#]*\/\/)?[^/?#]*@/, `$1${MASK}@`);
		const verdict: UrlReport = { url: engine.gate.redactor.text(shown), method, ...explanation };
		if (!resolve && !addresses && (allowed || needsApproval)) verdict.unresolved = true;
		if (dataGuard && engine.policy.reportOnly) {
			const later = await explain(engine, url, method, { lookUp: false, confidential: true, untrusted: true });
			verdict.wouldRefuseAfterReading = later.wouldRefuse;
		}
		verdicts.push(verdict);
	}
	return verdicts;
}

/** Judging never connects, so this can only mean that the URL needs a secret which is missing here. */
export function lacksSecret({ reason }: UrlReport): boolean {
	return reason === 'fetch_failed';
}

function verdictWord(verdict: UrlReport): Span {
	const { allowed, needsApproval, wouldRefuse, reason } = verdict;
	if (allowed) return [wouldRefuse ? 'yellow' : 'green', 'allowed'];
	if (needsApproval) return ['yellow', 'needs approval'];
	const failed = reason === 'url_unresolvable' || reason === 'fetch_timeout' || lacksSecret(verdict);
	return ['red', failed ? 'failed' : 'refused'];
}

function waiver(waived: Explanation['wouldRefuse']): string | undefined {
	return waived && `sent only because of reportOnly; ${waived.rule} would stop it (${waived.reason})`;
}

function afterReading({ dataGuard, wouldRefuseAfterReading }: UrlReport): string | undefined {
	if (!dataGuard) return undefined;
	const stored = dataGuard.storedUrls?.length ? ' or a row (storedUrls)' : '';
	const typed =
		dataGuard.afterReading === 'allow' || dataGuard.afterReadingIfTyped !== 'allow'
			? ''
			: `, unless a prompt${stored} holds the URL and the request is a plain GET or HEAD`;
	return waiver(wouldRefuseAfterReading) ?? AFTER_READING[dataGuard.afterReading] + typed;
}

export function printVerdict(stdout: Output, verdict: UrlReport): void {
	const { url, method, allowed, reason, rule, addresses, unresolved, message, wouldRefuse, dataGuard } = verdict;
	const afterAnyResult = dataGuard?.afterAnyResult ?? 'allow';
	const details = {
		reason,
		rule: rule ?? (allowed && !wouldRefuse ? 'none refuses it' : undefined),
		waived: waiver(wouldRefuse),
		addresses: unresolved ? 'not looked up, so the rules on addresses may still refuse it' : addresses?.join(', '),
		route: verdict.proxied && 'through the proxy',
		"the host's rules": verdict.rules?.join('; '),
		budgets: Object.entries(verdict.budgets ?? {})
			.map(([key, limit]) => `${key} ${limit}`)
			.join(', '),
		"after any tool's result": allowed && afterAnyResult !== 'allow' && AFTER_READING[afterAnyResult],
		'after a confidential read': afterReading(verdict),
		result: dataGuard?.confidential && 'counts as confidential',
		message,
	};
	stdout.line();
	stdout.line(verdictWord(verdict), `: ${method} ${url}`);
	for (const [name, text] of Object.entries(details)) if (text) stdout.line(['dim', `  ${name}:`], ` ${text}`);
}
