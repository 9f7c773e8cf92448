import { once } from 'node:events';
import { createEngine } from '../../utility/fetch/engine.ts';
import { maskConfig } from '../../utility/gate/secrets/masking.ts';
import { messageOf } from '../../utility/values.ts';
import { createApp } from '../service/app.ts';
import { listen } from '../service/listen.ts';
import { resolveServiceSettings } from '../service/settings.ts';
import { FINE, UsageError, type ExitCode } from './exit.ts';
import { openConfigFile } from './openConfigFile.ts';
import type { Shell } from './shell.ts';

/** Beyond a call's own deadline, for its request to arrive and its reply to be read. */
const TRANSFER_GRACE_MS = 5000;

export interface ServeOptions {
	host?: string;
	port?: string;
	config?: string;
	json?: boolean;
}

export async function serve(shell: Shell, options: ServeOptions, engineFor = createEngine): Promise<ExitCode> {
	const { stdout, stderr, variables } = shell;
	const { host, port, config, json } = options;
	const file = config === undefined ? undefined : openConfigFile(config, variables);
	const settings = resolveServiceSettings(variables, { host, port, file });
	for (const warning of settings.warnings) stderr.warn(warning);
	if (settings.errors.length > 0) throw new UsageError(...settings.errors);

	const engine = engineFor(settings.httpFetch, { operationsPorts: settings.operationsPorts, variables });
	const onFault = (error: unknown): void => {
		const text = (error instanceof Error && error.stack) || messageOf(error);
		stderr.line(['red', 'internal error:'], ` ${engine.gate.redactor.text(text)}`);
	};
	const stopped = once(shell.catchInterrupt(), 'abort');
	const listener = await listen(
		createApp(engine, { token: settings.token, onFault, log: (entry) => stdout.log(entry) }),
		settings
	);

	const httpFetch = maskConfig(settings.httpFetch);
	if (json) stdout.jsonLine({ url: listener.url, httpFetch });
	else stdout.line(`listening on ${listener.url} with the policy ${JSON.stringify(httpFetch)}`);

	await stopped;
	await listener.stop(engine.policy.timeoutMs + TRANSFER_GRACE_MS);
	return FINE;
}
