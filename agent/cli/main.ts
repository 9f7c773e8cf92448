#!/usr/bin/env node
import { codeOf, messageOf } from '../../utility/values.ts';
import { FAILED } from './exit.ts';
import { run } from './program.ts';
import { shellOf } from './shell.ts';

const shell = shellOf(process);

for (const stream of [process.stdout, process.stderr]) {
	stream.on('error', (error) => {
		// A reader such as `head` may leave early. The command still finishes, and its exit code still counts.
		if (codeOf(error) === 'EPIPE') return;
		if (stream === process.stdout) shell.stderr.error(`cannot write the output: ${messageOf(error)}`);
		process.exit(FAILED);
	});
}

const exitCode = await run(process.argv.slice(2), shell);
await Promise.all([shell.stdout.flushed(), shell.stderr.flushed()]);
// A lookup that outlived its deadline cannot be cancelled, and would keep the process waiting.
process.exit(exitCode);
