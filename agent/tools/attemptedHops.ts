import type { Hop } from '../../utility/fetch/call.ts';
import { MAX_URL_LENGTH } from '../../utility/fetch/url.ts';
import { METHODS } from '../../utility/config/options.ts';
import { targetOf } from '../../utility/policy/target.ts';
import { isRecord } from '../../utility/values.ts';

/** As much of a call's destination as can be read from arguments that may not be valid. */
export function attemptedHops(args: unknown): Hop[] {
	if (!isRecord(args) || typeof args.url !== 'string') return [];
	const url = URL.parse(args.url.slice(0, MAX_URL_LENGTH));
	const target = url && /^https?:$/.test(url.protocol) ? targetOf(url) : undefined;
	const asked = args.method ?? 'GET';
	const method = METHODS.find((name) => typeof asked === 'string' && name === asked.toUpperCase()) ?? 'OTHER';
	return url && target ? [{ url, target, method }] : [];
}
