import type { NodeAnswer } from '../operations/replies.ts';
import { FAILED, FINE, type ExitCode } from './exit.ts';
import { operationsClient, type HarperOptions } from './operationsClient.ts';
import type { Shell } from './shell.ts';

export async function stop(shell: Shell, options: HarperOptions): Promise<ExitCode> {
	const { stdout, stderr } = shell;
	const operate = operationsClient(shell, options);
	const fields = { enabled: false, replicated: true };
	const { enabled, replicated } = await operate<{ enabled: boolean; replicated: NodeAnswer[] }>(
		'set_agent_config',
		fields,
		'replicated'
	);

	if (options.json) stdout.json({ enabled, replicated });
	else {
		stdout.line(['green', 'stopped:'], ' this node');
		for (const { node, error } of replicated) {
			if (error === undefined) stdout.line(['green', 'stopped:'], ` ${node}`);
			else stdout.line(['red', 'may still run:'], ` ${node} (${error}); stop it with --url`);
		}
		stderr.line(
			'resume starts the agent again on one node. So does a restart, unless agent.enabled is false in its config.'
		);
	}
	return replicated.every(({ error }) => error === undefined) ? FINE : FAILED;
}

export async function resume(shell: Shell, options: HarperOptions): Promise<ExitCode> {
	const operate = operationsClient(shell, options);
	const { enabled } = await operate<{ enabled: boolean }>('set_agent_config', { enabled: true }, 'enabled');
	if (options.json) shell.stdout.json({ enabled });
	else shell.stdout.line(['green', 'resumed:'], ' this node');
	shell.stderr.line('stop reaches every node, and resume only this one: resume each of the others with --url.');
	shell.stderr.line('The runs that the stop ended stay ended; go on with one by ask --session.');
	return FINE;
}
