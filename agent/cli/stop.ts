import type { NodeAnswer } from '../operations/replies.ts';
import { FAILED, FINE, type ExitCode } from './exit.ts';
import { operationsClient, type HarperOptions } from './operationsClient.ts';
import type { Shell } from './shell.ts';

const STOP = { done: 'stopped:', failed: 'may still run:' };
const RESUME = { done: 'resumed:', failed: 'may still be stopped:' };

interface Reply {
	enabled: boolean;
	replicated?: NodeAnswer[];
	warning?: string;
}

async function setEnabled(shell: Shell, options: HarperOptions, enabled: boolean, all: boolean): Promise<ExitCode> {
	const { stdout } = shell;
	const { replicated, warning } = await operationsClient(shell, options)<Reply>(
		'set_agent_config',
		{ enabled, ...(all && { replicated: true }) },
		'enabled'
	);
	const { done, failed } = enabled ? RESUME : STOP;
	if (options.json) stdout.json({ enabled, replicated, warning });
	else {
		for (const { node, error } of [{ node: 'this node' }, ...(replicated ?? [])] as NodeAnswer[]) {
			if (error === undefined) stdout.line(['green', done], ` ${node}`);
			else stdout.line(['red', failed], ` ${node} (${error}); reach it with --url`);
		}
	}
	if (warning) shell.stderr.line(['red', 'warning:'], ` ${warning}`);
	return warning || replicated?.some(({ error }) => error !== undefined) ? FAILED : FINE;
}

export async function stop(shell: Shell, options: HarperOptions): Promise<ExitCode> {
	const code = await setEnabled(shell, options, false, true);
	if (!options.json) shell.stderr.line('The stop lasts, also across a restart, until resume --all.');
	return code;
}

export async function resume(shell: Shell, options: HarperOptions & { all?: boolean }): Promise<ExitCode> {
	const code = await setEnabled(shell, options, true, options.all === true);
	if (!options.all) shell.stderr.line('Any other node is as it was. resume --all reaches every node.');
	shell.stderr.line('The runs that the stop ended stay ended; go on with one by ask --session.');
	return code;
}
