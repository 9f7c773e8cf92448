import { createEngine } from '../../utility/fetch/engine.ts';
import { explain, type Explanation } from '../../utility/fetch/explain.ts';
import { MASK } from '../../utility/config/configError.ts';
import type { LoadedConfig } from './loadConfig.ts';

export interface Verdict extends Explanation {
	url: string;
	method: string;
	/** Set when the name passed, and its addresses were not looked up. */
	unresolved?: true;
}

export async function judgeUrls(
	{ config, operationsPorts }: LoadedConfig,
	urls: readonly string[],
	{ method = 'GET', resolve }: { method?: string; resolve: boolean }
): Promise<Verdict[]> {
	const engine = createEngine(config.httpFetch, { operationsPorts });
	const verdicts: Verdict[] = [];
	// One at a time, because lookups queue and each has its own deadline.
	for (const url of urls) {
		const explanation = await explain(engine, url, method, { lookUp: resolve });
		const unresolved = !resolve && !explanation.addresses && (explanation.allowed || explanation.needsApproval);
		const shown = url.replace(/^([^/?#]*\/\/)?[^/?#]*@/, `$1${MASK}@`);
		verdicts.push({
			url: engine.exit.text(shown),
			method,
			...explanation,
			...(unresolved && { unresolved }),
		});
	}
	return verdicts;
}
