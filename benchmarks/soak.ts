import { InvalidArgumentError, program } from 'commander';
import { AT_ONCE, runSoak } from './soak/runSoak.ts';

function positive(text: string): number {
	if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
	return Number(text);
}

const { calls, seed } = program
	.name('npm run soak --')
	.description('Drives http_fetch into a misbehaving loopback server. Any breach fails the run.')
	.option('--calls <count>', 'calls to make after the warm-up', positive, 100_000)
	.option('--seed <number>', 'picks the order of the calls, and which of them abort', positive, 1)
	.parse()
	.opts<{ calls: number; seed: number }>();
const collect = globalThis.gc ?? program.error('error: start Node with --expose-gc, as npm run soak does');

console.log(`Node ${process.version}; ${calls} calls, ${AT_ONCE} at once; seed ${seed}`);
try {
	const { seconds, endings, worstOverdueMs, checks } = await runSoak(calls, seed, () => collect());
	console.log(`\n${endings.total} calls ended in ${seconds.toFixed(1)} s:\n${endings.lines().join('\n')}`);
	console.log(`\nBy the clock, the latest ended ${Math.round(worstOverdueMs)} ms after its deadline or abort.\n`);
	for (const { name, figure, most, details = [] } of checks) {
		console.log(
			[`${figure <= most ? 'ok    ' : 'BREACH'}  ${name}: ${figure} (at most ${most})`, ...details].join('\n')
		);
		if (figure > most) process.exitCode = 1;
	}
} catch (error) {
	// The soak's own count of uncaught errors would swallow this one.
	console.error(error);
	process.exitCode = 1;
}
// The server's channel, or a leak, would keep this process alive.
process.stdout.write('', () => process.exit());
