import { parentPort, threadId } from 'node:worker_threads';

// Does what the job's `html` says, and otherwise answers with its thread's id.
parentPort.on('message', ({ html }) => {
	if (html === 'throw') throw new Error('broken on purpose');
	if (html === 'exit') process.exit(3);
	if (html === 'hang') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
	const hoard = [];
	// About 160 MB: far past the tests' limit, yet harmless should the limit fail.
	if (html === 'hoard') while (hoard.length < 20_000) hoard.push(Array(1000).fill(0));
	parentPort.postMessage({ body: String(threadId), lossy: hoard.length > 0 });
});
