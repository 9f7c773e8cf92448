import { Command, CommanderError } from 'commander';
import { codeOf, messageOf } from '../../utility/values.ts';
import { PACKAGE_NAME, VERSION } from '../../utility/version.ts';
import { addCommands } from './commands.ts';
import { BAD_USAGE, FAILED, FINE, UsageError, type ExitCode } from './exit.ts';
import type { Shell } from './shell.ts';

function report(shell: Shell, error: unknown, json: boolean): ExitCode {
	if (error instanceof CommanderError) {
		// Help and the version have been printed already.
		if (error.exitCode === 0) return FINE;
		if (error.code === 'commander.help') return BAD_USAGE;
		return report(shell, new UsageError(error.message.replace(/^error: /, '').replace('\n(Did', ' (Did')), json);
	}
	const usage = error instanceof UsageError;
	const message = messageOf(error);
	if (json) shell.stdout.json({ error: usage ? 'bad_usage' : (codeOf(error) ?? 'failed'), message });
	else for (const fault of usage ? error.faults : [message]) shell.stderr.error(fault);
	return usage ? BAD_USAGE : FAILED;
}

export async function run(argv: string[], shell: Shell): Promise<ExitCode> {
	const program = new Command(PACKAGE_NAME)
		.description("Check, try and audit what Harper's agent may fetch.")
		.version(VERSION)
		.option('--json', 'print JSON')
		.configureHelp({ showGlobalOptions: true })
		.configureOutput({
			writeOut: (text) => shell.stdout.text(text),
			writeErr: (text) => shell.stderr.text(text),
			outputError: () => {},
		})
		.addHelpText('after', '\nExit codes: 0 fine, 1 refused or failed, 2 bad usage or config, 3 an approval waits.')
		.exitOverride();

	let exitCode: ExitCode = FINE;
	addCommands(
		program,
		(load) =>
			async function () {
				exitCode = await (await load())(shell, this.optsWithGlobals(), ...(this.processedArgs as never[]));
			}
	);
	try {
		await program.parseAsync(argv, { from: 'user' });
		return exitCode;
	} catch (error) {
		// Under `mcp`, standard output belongs to the protocol.
		return report(shell, error, program.opts().json === true && program.args[0] !== 'mcp');
	}
}
