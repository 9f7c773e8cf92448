#!/usr/bin/env node
import { codeOf, messageOf } from '../../utility/values.ts';
import { FAILED } from './exit.ts';
import { stderr } from './output.ts';
import { run } from './program.ts';

const streams = [process.stdout, process.stderr];

for (const stream of streams) {
	stream.on('error', (error) => {
		// A reader such as `head` may leave early. The command still finishes, and its exit code still counts.
		if (codeOf(error) === 'EPIPE') return;
		if (stream === process.stdout) stderr.line(['red', 'error:'], ` cannot write the output: ${messageOf(error)}`);
		process.exit(FAILED);
	});
}

const exitCode = await run(process.argv.slice(2));
await Promise.all(streams.map((stream) => new Promise((resolve) => stream.write('', resolve))));
// A lookup that outlived its deadline cannot be cancelled, and would keep the process waiting.
process.exit(exitCode);
