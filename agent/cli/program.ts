import { Command, CommanderError, Option } from 'commander';
import { FORMATS } from '../../utility/reading/types.ts';
import { METHODS } from '../../utility/config/options.ts';
import { codeOf, messageOf } from '../../utility/values.ts';
import { PACKAGE_NAME, VERSION } from '../../utility/version.ts';
import { BAD_USAGE, FAILED, FINE, UsageError, type ExitCode } from './exit.ts';
import { parseAddress, parseLimit, parseMethod, parseSince } from './optionValues.ts';
import { stderr, stdout } from './output.ts';

const CONFIG = ['-c, --config <file>', "Harper's config file (default: the one that Harper would use)"] as const;
const HARPER_URL = ['--url <url>', "Harper's operations API (default: the domain socket in the config)"] as const;
const CREDENTIALS = '\nWith --url, the variables CLI_TARGET_USERNAME and CLI_TARGET_PASSWORD name a super user.';

/** Each command is imported when it runs, so that none pays for another's libraries. */
function createProgram(finish: (exitCode: ExitCode) => void): Command {
	const program = new Command(PACKAGE_NAME)
		.description("Check, try and audit what Harper's agent may fetch.")
		.version(VERSION)
		.option('--json', 'print JSON')
		.configureHelp({ showGlobalOptions: true })
		.configureOutput({ outputError: () => {} })
		.addHelpText('after', '\nExit codes: 0 fine, 1 refused or failed, 2 bad usage or config.')
		.exitOverride();

	program
		.command('check')
		.description('print the effective policy, and its verdict on each URL, without connecting')
		.argument('[url...]')
		.option(...CONFIG)
		.option('-m, --method <method>', `the method to judge: ${METHODS.join(', ')} (default: GET)`, parseMethod)
		.option('--no-resolve', 'look no name up, and so skip the rules on its addresses')
		.action(async (urls: string[], _, command: Command) =>
			finish(await (await import('./check.ts')).check(urls, command.optsWithGlobals()))
		);

	program
		.command('get')
		.description('fetch a URL through the policy, and print what the model would see')
		.argument('<url>')
		.option(...CONFIG)
		.addOption(new Option('-f, --format <format>', 'how to return HTML').choices(FORMATS).default('markdown'))
		.option('--all', 'print every page, and not only the first')
		.action(async (url: string, _, command: Command) =>
			finish(await (await import('./get.ts')).get(url, command.optsWithGlobals()))
		);

	program
		.command('ask')
		.description('prompt the agent on a running Harper, and follow its run')
		.argument('<message>')
		.option('-s, --session <id>', 'continue this conversation')
		.option(...CONFIG)
		.addOption(new Option(...HARPER_URL).conflicts('config'))
		.addHelpText('after', CREDENTIALS)
		.action(async (message: string, _, command: Command) =>
			finish(await (await import('./ask.ts')).ask(message, command.optsWithGlobals()))
		);

	program
		.command('log')
		.description('print the fetch log of a running Harper, latest first')
		.option('-s, --session <id>', 'only this conversation')
		.option('--host <host>', 'only calls with a hop to this host')
		.addOption(new Option('--decision <decision>', 'only this decision').choices(['allowed', 'refused']))
		.option('--since <time>', 'an age such as 15m, 2h or 7d, or an ISO 8601 time', parseSince)
		.option('-n, --limit <count>', 'the most records, up to 1000', parseLimit, 100)
		.option(...CONFIG)
		.addOption(new Option(...HARPER_URL).conflicts('config'))
		.addHelpText('after', CREDENTIALS)
		.action(async (_, command: Command) => finish(await (await import('./log.ts')).log(command.optsWithGlobals())));

	program
		.command('serve')
		.description('offer the same fetch to other programs over HTTP, without Harper')
		.option('--host <address>', 'listen here (default: everywhere with a token, else 127.0.0.1)', parseAddress)
		.addHelpText('after', '\nVariables: PORT (8080), WEBFETCH_TOOL_TOKEN, and AGENT_HTTPFETCH_* for the policy.')
		.action(async (_, command: Command) => finish(await (await import('./serve.ts')).serve(command.optsWithGlobals())));

	return program;
}

function report(error: unknown, json: boolean): ExitCode {
	if (error instanceof CommanderError) {
		// Help and the version have been printed already.
		if (error.exitCode === 0) return FINE;
		if (error.code === 'commander.help') return BAD_USAGE;
		return report(new UsageError(error.message.replace(/^error: /, '').replace('\n(Did', ' (Did')), json);
	}
	const usage = error instanceof UsageError;
	const message = messageOf(error);
	if (json) stdout.json({ error: usage ? 'bad_usage' : (codeOf(error) ?? 'failed'), message });
	else for (const fault of usage ? error.faults : [message]) stderr.line(['red', 'error:'], ` ${fault}`);
	return usage ? BAD_USAGE : FAILED;
}

export async function run(argv: string[]): Promise<ExitCode> {
	let exitCode: ExitCode = FINE;
	const program = createProgram((code) => (exitCode = code));
	try {
		await program.parseAsync(argv, { from: 'user' });
		return exitCode;
	} catch (error) {
		return report(error, program.opts().json === true);
	}
}
