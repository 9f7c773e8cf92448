import { Option, type Command } from 'commander';
import { METHODS } from '../../utility/config/options.ts';
import { BASES } from '../../utility/gate/policy/verdict.ts';
import { FORMATS } from '../../utility/reading/types.ts';
import { JOB_ROW_STATUSES } from '../jobs/replies.ts';
import { USAGE_GROUPS } from '../usage/types.ts';
import type { ExitCode } from './exit.ts';
import { parseListenAddress, parseCount, parseLimit, parseMethod, parseMoment } from './optionValues.ts';
import type { Shell } from './shell.ts';

/** A command's code. Its options and operands are those that are declared for it here. */
type Handler = (shell: Shell, options: never, ...operands: never[]) => Promise<ExitCode>;
/** Makes an action that imports its command when it runs, so that none pays for another's libraries. */
type Lazy = (load: () => Promise<Handler>) => (this: Command) => Promise<void>;

const CONFIG = ['-c, --config <file>', "Harper's config file (default: the one that Harper would use)"] as const;
const POLICY_FILE = ['-c, --config <file>', 'take the policy from agent.httpFetch in this file'] as const;
const LIMIT = ['-n, --limit <count>', 'the most rows, up to 1000', parseLimit, 100] as const;
const WAITING = ['<id>', 'the id of the conversation or of its approval, or the start of one'] as const;
const SESSION = ['<session>', "the conversation's id, or the start of it"] as const;
const APPROVAL = ['[approval]', "the approval's id (default: the one that waits)"] as const;

function addPolicyCommands(program: Command, lazy: Lazy): void {
	program
		.command('check')
		.description('print the effective policy, and its verdict on each URL, without connecting')
		.argument('[url...]')
		.option(...CONFIG)
		.option('-m, --method <method>', `the method to judge: ${METHODS.join(', ')} (default: GET)`, parseMethod)
		.option('--no-resolve', 'look no name up, and so skip the rules on its addresses')
		.option('--confidential', 'judge as if something confidential had been read')
		.option('--model [name]', 'also try the model with one small call (default: agent.model)')
		.action(lazy(async () => (await import('./check.ts')).check));

	program
		.command('get')
		.description('fetch a URL through the policy, and print the result')
		.argument('<url>')
		.option(...CONFIG)
		.addOption(new Option('-f, --format <format>', 'how to return HTML').choices(FORMATS).default('markdown'))
		.option('--find <text>', 'print only the passages that hold this text')
		.option('--select <expression>', "print the value of this JMESPath expression in JSON, or in a page's JSON-LD")
		.option('--all', 'print every page, and not only the first')
		.action(lazy(async () => (await import('./get.ts')).get));
}

function harperCommand(program: Command, name: string, description: string): Command {
	const url = new Option('--url <url>', "Harper's operations API (default: the domain socket in the config)");
	return program
		.command(name)
		.description(description)
		.option(...CONFIG)
		.addOption(url.conflicts('config'))
		.addHelpText('after', '\nWith --url, the variables CLI_TARGET_USERNAME and CLI_TARGET_PASSWORD name the user.');
}

function addHarperCommands(program: Command, lazy: Lazy): void {
	harperCommand(program, 'ask', 'prompt the agent on a running Harper, and follow its run')
		.argument('<message>', 'the prompt, or - to read it from standard input')
		.option('-s, --session <id>', 'continue this conversation')
		.option('--confidential', 'tell the data guard that the prompt holds something confidential')
		.option('--no-input', 'ask no question: leave an approval waiting, and exit with 3')
		.action(lazy(async () => (await import('./ask.ts')).ask));

	const whole = (flag: string, description: string, ...conflicts: string[]): Option =>
		new Option(flag, description).conflicts(['limit', ...conflicts]);
	harperCommand(program, 'log', 'print the fetch log, latest first')
		.option('-s, --session <id>', 'only this conversation')
		.option('--host <host>', 'only calls with a hop to this host')
		.addOption(new Option('--decision <decision>', 'only this decision').choices(['allowed', 'refused']))
		.option('--user <name>', "only this user's calls")
		.option('--reason <reason>', 'only calls refused for this reason, such as not_allowed')
		.addOption(new Option('--basis <basis>', 'only calls that the data guard let go for this reason').choices(BASES))
		.option('--method <method>', 'only calls that began with this method', parseMethod)
		.option('--sent', 'only calls that sent something, those refused at a redirect too')
		.option('--approved', 'only calls that someone approved')
		.option('--approver <name>', 'only calls that this user approved, denied or trusted')
		.option('--since <time>', 'from this time: an age such as 15m, 2h or 7d, or an ISO 8601 time', parseMoment)
		.option('--until <time>', 'before this time', parseMoment)
		.option(...LIMIT)
		.addOption(whole('--all', 'every record that matches'))
		.option('--jsonl', 'print each record as a line of JSON')
		.addOption(new Option('--csv', 'print the records for a spreadsheet').conflicts(['summary', 'suggest']))
		.addOption(new Option('-f, --follow', 'go on printing calls as they end').conflicts('until'))
		.addOption(whole('--summary', 'count the calls to each host', 'follow', 'suggest'))
		.addOption(whole('--suggest', 'print allow entries for what was refused or waived', 'follow', 'jsonl'))
		.action(lazy(async () => (await import('./log/log.ts')).log));

	harperCommand(program, 'usage', "print the tokens and the cost of this node's model calls")
		.option('--since <time>', 'from the day of this time, such as 7d or 2030-01-01 (default: 30 days)', parseMoment)
		.addOption(new Option('--by <group>', 'what each row is for').choices(USAGE_GROUPS).default('user'))
		.action(lazy(async () => (await import('./usage.ts')).usage));

	harperCommand(program, 'sessions', 'list conversations, latest first')
		.option('--status <status>', 'only those in this state, such as awaiting_approval, running or error')
		.option('--user <name>', 'only those that this user started')
		.option('--search <words>', 'only those whose first prompt has these words')
		.option('--since <time>', 'only those that last changed from this time on', parseMoment)
		.option('--until <time>', 'only those that last changed before this time', parseMoment)
		.option('--side', 'list side conversations too')
		.option('--parent <session>', 'only the side conversations of this one')
		.option(...LIMIT)
		.action(lazy(async () => (await import('./sessions.ts')).sessions));

	harperCommand(program, 'show', 'print a conversation and its approvals')
		.argument(...SESSION)
		.action(lazy(async () => (await import('./sessions.ts')).show));

	harperCommand(program, 'cancel', "end a conversation's run, or its wait for approval")
		.argument(...SESSION)
		.action(lazy(async () => (await import('./sessions.ts')).cancel));

	harperCommand(program, 'approvals', 'print the approvals that wait, oldest first')
		.argument('[id]', 'only that of this conversation, or this approval, with how it ended')
		.option('--brief', 'print one line for each')
		.option(...LIMIT)
		.action(lazy(async () => (await import('./approve.ts')).approvals));

	harperCommand(program, 'approve', 'show the request that a conversation waits on, and approve it')
		.argument(...WAITING)
		.argument(...APPROVAL)
		.option('--all', 'also approve the requests that are queued after it')
		.option('--note <text>', 'store this note with the answer')
		.option('--trust-host', 'also let this conversation send anything else to that host and port')
		.option('-y, --yes', 'do not ask (the default when the approval is named and there is no terminal)')
		.action(lazy(async () => (await import('./approve.ts')).approve));

	harperCommand(program, 'deny', 'deny the request that a conversation waits on')
		.argument(...WAITING)
		.argument(...APPROVAL)
		.option('--all', 'also deny the requests that are queued after it')
		.option('--note <text>', 'say why: to the model if you are the prompter or a super user, and else to the prompter')
		.action(lazy(async () => (await import('./approve.ts')).deny));

	harperCommand(program, 'stop', 'stop the agent on every node, and cut off its requests').action(
		lazy(async () => (await import('./stop.ts')).stop)
	);

	harperCommand(program, 'resume', 'undo stop, on this node or on all')
		.option('--all', 'resume every node')
		.action(lazy(async () => (await import('./stop.ts')).resume));
}

function addJobCommands(program: Command, lazy: Lazy): void {
	harperCommand(program, 'jobs', "list the jobs, or print what became of one job's rows")
		.argument('[job]')
		.addOption(new Option('--status <status>', 'only the rows in this state').choices(JOB_ROW_STATUSES))
		.option(...LIMIT)
		.action(lazy(async () => (await import('./jobs.ts')).jobs));

	harperCommand(program, 'run-job', 'start a run of a job, and follow its progress')
		.argument('<job>')
		.option('-n, --limit <count>', "the most rows to take (default: the job's maxRunRows)", parseCount)
		.option('--dry-run', 'print the answers, and write none')
		.option('--retry-failed', 'also take the failed rows that are not due yet')
		.option('--detach', 'do not wait for the run')
		.action(lazy(async () => (await import('./runJob.ts')).runJob));

	harperCommand(program, 'cancel-job', "end a job's run")
		.argument('<job>')
		.action(lazy(async () => (await import('./runJob.ts')).cancelJob));
}

function addServerCommands(program: Command, lazy: Lazy): void {
	program
		.command('serve')
		.description('offer the same fetch to other programs over HTTP, without Harper')
		.option('--host <address>', 'listen here (default: everywhere with a token, else 127.0.0.1)', parseListenAddress)
		.option('-p, --port <port>', 'listen on this port (default: PORT, else 8080)')
		.option(...POLICY_FILE)
		.addHelpText('after', '\nVariables: PORT, WEBFETCH_TOOL_TOKEN, and AGENT_HTTPFETCH_* for the policy.')
		.action(lazy(async () => (await import('./serve.ts')).serve));

	program
		.command('mcp')
		.description('offer the same tool to an MCP client over standard input and output, without Harper')
		.option(...POLICY_FILE)
		.addHelpText('after', '\nThe policy starts from publicOnly: true. The variables AGENT_HTTPFETCH_* change it.')
		.action(lazy(async () => (await import('./mcp.ts')).mcp));
}

export function addCommands(program: Command, lazy: Lazy): void {
	addPolicyCommands(program, lazy);
	addHarperCommands(program, lazy);
	addJobCommands(program, lazy);
	addServerCommands(program, lazy);
}
