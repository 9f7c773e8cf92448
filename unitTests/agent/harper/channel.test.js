import { once } from 'node:events';
import { mock } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { BroadcastChannel } from 'node:worker_threads';
import { expect } from 'chai';
import { answerWorkers, askMainThread } from '../../../agent/harper/channel.ts';
import { yieldingToStop } from '../../../agent/harper/mainThread.ts';
import { OperationError } from '../../../agent/host.ts';

describe('the channel to the main thread', () => {
	const executed = [];
	let finishSlow, takeUrgent;
	const hdb_user = { role: { permission: { super_user: true } } };
	const change = (enabled) => askMainThread({ operation: 'set_agent_config', enabled, hdb_user });
	before(() => {
		takeUrgent = answerWorkers(async ({ operation, enabled }) => {
			executed.push(enabled ?? operation);
			if (operation === 'slow') await new Promise((resolve) => (finishSlow = resolve));
			if (operation === 'refused') throw new OperationError(409, 'busy', { code: 'c' });
			if (operation === 'broken') throw Object.assign(new Error(), { message: { error: 'an object' } });
			return operation === 'uncopyable' ? () => {} : operation;
		});
	});

	it('takes a stop ahead of the calls that wait, and behind an earlier change that would undo it', async () => {
		executed.length = 0;
		const queued = Array.from({ length: 50 }, () => askMainThread({ operation: 'fine' }));
		await Promise.all([...queued, change(true), change(false)]);
		expect(executed.slice(0, 3)).to.deep.equal([true, false, 'fine']);
	});

	it('takes a stop without a turn of the event loop, however long it has waited', async () => {
		executed.length = 0;
		const stopped = change(false);
		const later = mock.method(Date, 'now', () => Number.MAX_SAFE_INTEGER);
		takeUrgent();
		later.mock.restore();
		expect(executed).to.deep.equal([false]);
		await stopped;
	});

	it('takes a stop that arrived during a write before the writer goes on', async () => {
		executed.length = 0;
		await yieldingToStop({ put: async () => void change(false) }, { takeUrgent }).put({});
		expect(executed).to.deep.equal([false]);
	});

	it('carries each answer and each failure back to its own call', async () => {
		const answers = await Promise.all(
			['fine', 'refused', 'broken', 'uncopyable'].map((operation) => askMainThread({ operation }))
		);
		expect(answers.slice(0, 3)).to.deep.equal([
			{ status: 200, body: 'fine' },
			{ status: 409, body: { error: 'busy', code: 'c' } },
			{ status: 500, body: { error: '{"error":"an object"}' } },
		]);
		expect(answers[3].status).to.equal(500);
	});

	it('does not carry out a call that its worker has given up on', async () => {
		const [worker, replies] = ['harper-agent-fetch', 'replies'].map((name) => new BroadcastChannel(name));
		worker.postMessage({ replyTo: 'replies', body: { operation: 'late' }, expiresAt: Date.now() - 1 });
		worker.postMessage({ replyTo: 'replies', body: { operation: 'timely' }, expiresAt: Date.now() + 5000 });
		await once(replies, 'message');
		for (const channel of [worker, replies]) channel.close();
		expect(executed).to.include('timely').and.not.include('late');
	});

	it('waits for a call that was taken, however long it runs', async () => {
		mock.timers.enable({ apis: ['setTimeout'] });
		try {
			const slow = askMainThread({ operation: 'slow' });
			await askMainThread({ operation: 'fine' });
			await setImmediate();
			mock.timers.tick(60_000);
			finishSlow();
			expect(await slow).to.deep.equal({ status: 200, body: 'slow' });
		} finally {
			mock.timers.reset();
		}
	});
});
