import { expect } from 'chai';
import { agentWorld } from '../support/agentWorld.js';
import { answer, markedIn } from '../support/jobClient.js';
import { userTable } from '../support/memoryRows.js';
import { controlsIn, HOSTILE, sandbox } from './helpers.js';

const SORT = { table: 'support.ticket', user: 'sorter', instructions: 'Sort it.', input: ['body'] };

describe('the commands for jobs', () => {
	const [world, box] = [agentWorld(), sandbox()];
	let at, tickets;
	const run = (args, options) => box.run([...args, ...at], options);

	beforeEach(async () => {
		await world.boot({ jobs: { sort: { ...SORT, output: { topic: { type: 'string' } }, maxRunRows: 3 } } });
		({ at } = await box.front(world.host.operate));
		tickets = userTable(world.host, SORT.table).set(HOSTILE, { body: '«a»' }).set(2, { body: '«b»' });
		world.model.decide = (request) => (markedIn(request) === 'bad' ? 'No.' : answer({ topic: HOSTILE }));
	});

	it('follow a run to its end, with a bar that a terminal draws in one place', async () => {
		const { code, stdout, stderr } = await run(['run-job', 'sort'], { terminal: true });
		expect([code, tickets.get(2).topic]).to.deep.equal([0, HOSTILE]);
		expect(stderr)
			.to.match(/\[#+\] 2 of 2/)
			.and.not.include('\n');
		expect(stdout).to.include('2 of 2');
		expect((await run(['jobs'])).stdout).to.match(/sort +support\.ticket +completed +2 +0 +0/);
	});

	it("print a dry run's answers as text", async () => {
		const { code, stdout, stderr } = await run(['run-job', 'sort', '--dry-run', '--limit', '1']);
		expect([code, controlsIn(stdout + stderr)]).to.deep.equal([0, []]);
		expect(stdout)
			.to.include('FORGED')
			.and.not.match(/^FORGED/m);
		expect(tickets.get(HOSTILE)).not.to.have.property('topic');
	});

	it('exit with 1 for a cap, and for a failed row, which they list', async () => {
		tickets.set(3, { body: '«c»' }).set(4, { body: '«bad»' });
		const capped = await run(['run-job', 'sort', '--json']);
		expect([capped.code, JSON.parse(capped.stdout).runs[0].cap]).to.deep.equal([1, 'rows']);
		const failed = await run(['run-job', 'sort']);
		expect([failed.code, /^4 +failed +invalid_answer/m.test(failed.stdout)]).to.deep.equal([1, true]);
		expect((await run(['run-job', 'sort'])).stderr).to.match(/\(1\).*--retry-failed/);
		expect(JSON.parse((await run(['jobs', 'sort', '--status', 'done', '--json'])).stdout).rows).to.have.length(3);
	});

	it('say why a run is paused, leave it to Harper at a Ctrl-C, and cancel it', async () => {
		world.model.decide = () => ({ status: 401, raw: 'wrong key' });
		const { child, done, waitFor } = box.start(['run-job', 'sort', ...at]);
		await waitFor('stderr', /paused.*401/);
		child.kill('SIGINT');
		expect((await done).code).to.equal(1);
		expect(JSON.parse((await run(['cancel-job', 'sort', '--json'])).stdout).run.status).to.equal('cancelled');
	});
});
