import { createEngine } from '../../utility/fetch/engine.ts';
import { explain, type Explanation } from '../../utility/fetch/explain.ts';
import { parseDestination } from '../../utility/fetch/url.ts';
import { MASK } from '../../utility/config/configError.ts';
import { checkApproval, checkHttpFetchTarget } from '../../utility/policy/decision.ts';
import type { Policy } from '../../utility/policy/policy.ts';
import { refusalMessage } from '../../utility/policy/refusalMessage.ts';
import type { LoadedConfig } from './loadConfig.ts';

export interface Verdict extends Explanation {
	url: string;
	method: string;
	/** Set when the name passed, and its addresses were not looked up. */
	unresolved?: true;
}

/** For a name that has passed every check that comes before its lookup. */
function byNameAlone(policy: Policy, url: string, method: string): Explanation {
	const { target } = parseDestination(policy.toolName, url);
	const refusal = checkApproval(policy, method, false);
	if (refusal) return { ...refusal, message: refusalMessage(policy, target, method, refusal) };
	return checkHttpFetchTarget(policy, target, { method });
}

export async function judgeUrls(
	{ config, operationsPorts }: LoadedConfig,
	urls: readonly string[],
	{ method = 'GET', resolve }: { method?: string; resolve: boolean }
): Promise<Verdict[]> {
	const engine = createEngine(config.httpFetch, { operationsPorts, resolve: resolve ? undefined : async () => [] });
	const verdicts: Verdict[] = [];
	// One at a time, because lookups queue and each has its own deadline.
	for (const url of urls) {
		const explanation = await explain(engine, url, method);
		const unresolved = !resolve && explanation.reason === 'url_unresolvable';
		const shown = url.replace(/^([^/?#]*\/\/)?[^/?#]*@/, `$1${MASK}@`);
		verdicts.push({
			url: engine.scrubber?.scrub(shown) ?? shown,
			method,
			...(unresolved ? { ...byNameAlone(engine.policy, url, method), unresolved } : explanation),
		});
	}
	return verdicts;
}
