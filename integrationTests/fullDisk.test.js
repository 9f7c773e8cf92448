import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { serveOnLoopback } from '../examples/loopback.ts';
import { CHECKOUT, waitFor } from '../examples/scratchHarper.ts';
import { resultsOf } from '../unitTests/agent/support/agentClient.js';
import { call, fetchOf, script } from '../unitTests/agent/support/scriptedModel.js';
import { describeWithHarper } from './support/harper.js';

const DISK_BYTES = 32 * 1024 * 1024;

describeWithHarper('a full disk', (world) => {
	const { client } = world;

	/** Runs `work` with Harper's databases on a small disk. False where this user may not mount one. */
	async function onSmallDisk(work) {
		const disk = join(world.harper.root, 'database');
		fs.renameSync(disk, `${disk}-installed`);
		fs.mkdirSync(disk);
		if (spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${DISK_BYTES}`, 'tmpfs', disk]).status !== 0) return false;
		try {
			fs.cpSync(`${disk}-installed`, disk, { recursive: true });
			await work(join(disk, 'filler'));
			return true;
		} finally {
			await world.harper.stop('SIGKILL');
			spawnSync('umount', ['-l', disk]);
		}
	}

	it('ends the runs with its cause, and loses no conversation or record (skipped where mounting is not allowed)', async function () {
		const site = await serveOnLoopback((_, response) => response.end('x'.repeat(2000)));
		const ran = await onSmallDisk(async (filler) => {
			await world.boot({ maxTurns: 10_000, toolModules: [join(CHECKOUT, 'integrationTests/support/tableTools.js')] });
			world.model.decide = () => [fetchOf(site.url)];
			const ids = await Promise.all(Array.from({ length: 5 }, () => client.prompt('Go on for ever.')));
			await waitFor('some turns', () => site.requests > 20);
			expect(() => fs.writeFileSync(filler, Buffer.alloc(DISK_BYTES))).to.throw('ENOSPC');
			const ended = await Promise.all(ids.map(client.settled));
			for (const { lastError } of ended) expect(lastError).to.include('the disk is full');

			fs.rmSync(filler);
			world.model.decide = world.model.followScript;
			for (const id of ids) expect(await client.converse('Hello', id)).to.include({ status: 'completed' });
			const before = await Promise.all(ids.map(client.session));
			await world.harper.stop('SIGKILL');
			await world.harper.start();
			expect(await Promise.all(ids.map(client.session))).to.deep.equal(before);
			const { fetches } = await client.call('list_agent_fetches', { limit: 1000 });
			expect(fetches.length).to.be.at.least(site.requests);
			expect(world.harper.log).not.to.include('Error decoding record');

			// Whether a shape's own write fails depends on the store's free pages, so see that there is no such write.
			const tables = ['hdb_agent_session', 'hdb_agent_session_entry', 'hdb_agent_fetch'];
			const shapes = resultsOf(await client.converse(script(tables.map((table) => call('shared_shapes', { table })))));
			expect(shapes.map(({ result }) => result)).to.deep.equal([0, 0, 0]);
		}).finally(() => site.close());
		if (!ran) this.skip();
	});
});
