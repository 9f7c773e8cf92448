import type { NodeAnswer } from '../operations/replies.ts';
import { FAILED, FINE, type ExitCode } from './exit.ts';
import { operationsClient } from './operationsClient.ts';
import type { SessionOptions } from './sessions.ts';
import type { Shell } from './shell.ts';

export async function stop(shell: Shell, options: SessionOptions): Promise<ExitCode> {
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
		stderr.line('A restart of Harper starts the agent again, unless agent.enabled is false in its config.');
	}
	return replicated.every(({ error }) => error === undefined) ? FINE : FAILED;
}
