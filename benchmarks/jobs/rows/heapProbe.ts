// Loaded as a tool module with no tools, which is the way onto Harper's main thread, where jobs run.
import { appendFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const SAMPLE_EVERY_MS = 5000;

setFlagsFromString('--expose-gc');
const collect: () => void = runInNewContext('gc');
setInterval(() => {
	collect();
	const { heapUsed, external } = process.memoryUsage();
	appendFileSync(process.env.HEAP_SAMPLES!, `${heapUsed + external}\n`);
}, SAMPLE_EVERY_MS).unref();

export default [];
