import type { DataGuardOptions, HttpFetchConfig } from '../../utility/config/options.ts';

/** Where the agent checks its own work. A block that the operator wrote has no such default. */
export const DEFAULT_GUARD: DataGuardOptions = { sendTo: ['localhost', '127.0.0.1', '[::1]'] };

/** The policy as the agent in Harper runs it: with the guard and `browse`, unless it says otherwise. */
export function withAgentDefaults(httpFetch: HttpFetchConfig): HttpFetchConfig {
	if (httpFetch === false) return false;
	const { dataGuard = true, browse = true, ...rest } = httpFetch === true ? { publicOnly: false } : httpFetch;
	return { ...rest, browse, dataGuard: dataGuard === true ? DEFAULT_GUARD : dataGuard };
}
