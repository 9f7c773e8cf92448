import { getEventListeners, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { ConversionPool } from '../../../utility/reading/conversionPool.ts';
import { startThread } from '../../../utility/reading/html/conversionThread.ts';

const failure = (promise) =>
	promise.then(
		() => expect.fail('it resolved'),
		(error) => error
	);

describe('ConversionPool', () => {
	let controllers;
	beforeEach(() => (controllers = []));
	afterEach(() => controllers.forEach((controller) => controller.abort()));

	function createPool({ workerFile = new URL('scriptedWorker.js', import.meta.url), ...options } = {}) {
		const pool = new ConversionPool({
			name: 'HTML',
			start: (events) => startThread(workerFile, 32, events),
			maxWorkers: 1,
			maxWaiting: 10,
			idleMs: 1000,
			...options,
		});
		return (html, controller = new AbortController(), user) => {
			controllers.push(controller);
			const thread = pool
				.convert({ html, format: 'text', url: '' }, controller.signal, { user })
				.then(({ body }) => body);
			thread.catch(() => {});
			return thread;
		};
	}

	it('shares many pages among a bounded number of workers', async () => {
		const run = createPool({ maxWorkers: 2 });
		const threads = await Promise.all(Array.from({ length: 8 }, () => run('page')));
		expect(new Set(threads).size).to.equal(2);
	});

	it('refuses a page when the queue of its user is full, and frees the place of an aborted one', async () => {
		const run = createPool({ maxWaiting: 1 });
		const [running, queued] = [new AbortController(), new AbortController()];
		void run('hang', running);
		const waiting = run('hang', queued);
		expect((await failure(run('page'))).message).to.include('busy');
		await run('page', undefined, 'another user');

		queued.abort('gave up');
		expect(await failure(waiting)).to.equal('gave up');
		const next = run('page');
		running.abort();
		expect(await next).to.match(/^\d+$/);
	});

	it('terminates the worker of an aborted page and serves the next from a new one', async () => {
		const run = createPool();
		const first = await run('page');
		const controller = new AbortController();
		const running = run('hang', controller);
		await sleep(0);
		const reason = new Error('deadline');
		controller.abort(reason);
		expect(await failure(running)).to.equal(reason);
		expect(await run('page')).to.not.equal(first);
	});

	it('refuses a page whose signal has already aborted', async () => {
		const controller = new AbortController();
		controller.abort('too late');
		expect(await failure(createPool()('page', controller))).to.equal('too late');
	});

	for (const [what, html, message] of [
		['runs out of memory', 'hoard', '32 MB'],
		['throws', 'throw', 'broken on purpose'],
		['exits', 'exit', 'code 3'],
	]) {
		it(`names the cause when a worker ${what}, and recovers`, async () => {
			const run = createPool();
			const [failing, next] = [run(html), run('page')];
			const error = await failure(failing);
			expect(error.constructor).to.equal(Error);
			expect(error.message).to.include(message);
			expect(await next).to.match(/^\d+$/);
		});
	}

	it('names the cause when a worker cannot start', async () => {
		const error = await failure(createPool({ workerFile: 'not a path' })('page'));
		expect(error.message).to.include('not a path');
	});

	it('stops an idle worker', async () => {
		const started = once(process, 'worker');
		const page = createPool({ idleMs: 10 })('page');
		const [worker] = await started;
		await Promise.all([page, once(worker, 'exit')]);
		expect(worker.threadId).to.equal(-1);
	});

	it('does not stop a worker that is busy again', async () => {
		const run = createPool({ idleMs: 10 });
		await run('page');
		expect(await Promise.race([run('hang'), sleep(100, 'still running')])).to.equal('still running');
	});

	it('leaves no listener on a signal', async () => {
		const controller = new AbortController();
		await createPool()('page', controller);
		expect(getEventListeners(controller.signal, 'abort')).to.deep.equal([]);
	});
});
