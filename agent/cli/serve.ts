import { once } from 'node:events';
import { createEngine, type Engine } from '../../utility/fetch/engine.ts';
import type { HttpFetchConfig } from '../../utility/config/options.ts';
import { maskConfig } from '../../utility/policy/credentials.ts';
import { messageOf } from '../../utility/values.ts';
import { createApp } from '../service/app.ts';
import { listen } from '../service/listen.ts';
import { resolveServiceSettings } from '../service/settings.ts';
import { FINE, UsageError, type ExitCode } from './exit.ts';
import { stderr, stdout, warn } from './output.ts';

/** Beyond a call's own deadline, for its request to arrive and its reply to be read. */
const TRANSFER_GRACE_MS = 5000;

export interface ServeOptions {
	host?: string;
	json?: boolean;
}

/** After the first signal, a second one ends the process at once. */
async function stopSignal(): Promise<void> {
	const done = new AbortController();
	await Promise.race(['SIGTERM', 'SIGINT'].map((name) => once(process, name, { signal: done.signal })));
	done.abort();
}

export async function serve(
	{ host, json }: ServeOptions,
	engineFor: (config: HttpFetchConfig) => Engine = createEngine
): Promise<ExitCode> {
	const settings = resolveServiceSettings(process.env, host);
	settings.warnings.forEach(warn);
	if (settings.errors.length > 0) throw new UsageError(...settings.errors);

	const engine = engineFor(settings.httpFetch);
	const onFault = (error: unknown): void => {
		const text = (error instanceof Error && error.stack) || messageOf(error);
		stderr.line(['red', 'internal error:'], ` ${engine.scrubber?.scrub(text) ?? text}`);
	};
	const stopped = stopSignal();
	const listener = await listen(createApp(engine, { token: settings.token, onFault }), settings);

	const httpFetch = maskConfig(settings.httpFetch);
	if (json) stdout.line(JSON.stringify({ url: listener.url, httpFetch }));
	else stdout.line(`listening on ${listener.url} with the policy ${JSON.stringify(httpFetch)}`);

	await stopped;
	await listener.stop(engine.policy.timeoutMs + TRANSFER_GRACE_MS);
	return FINE;
}
