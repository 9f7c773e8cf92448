import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';

const SOAK = fileURLToPath(new URL('../dist/benchmarks/soak.js', import.meta.url));
const PATIENCE_MS = 120_000;

describe('a short soak', () => {
	it('settles every call as it should, and leaves nothing behind', async () => {
		// In its own process, where every socket, timer and uncaught error is the tool's.
		const { error, output } = await new Promise((resolve) => {
			const args = ['--expose-gc', SOAK, '--calls', '1000'];
			execFile(process.execPath, args, { timeout: PATIENCE_MS }, (error, stdout, stderr) =>
				resolve({ error, output: stdout + stderr })
			);
		});
		expect(error, output).to.equal(null);
		expect(output).to.include('1000 calls ended');
	}).timeout(PATIENCE_MS + 5000);
});
