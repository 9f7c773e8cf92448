import { join } from 'node:path';
import { expect } from 'chai';
import { controlsIn, HOSTILE, sandbox } from './helpers.js';

const REQUEST = { url: 'http://a.test/', body: `${'x'.repeat(400)}\u200b\u{e0041}end` };
const calling = (content) => ({
	role: 'assistant',
	content,
	toolCalls: [{ id: 'c', name: 'http_fetch', arguments: REQUEST }],
});

describe('command line: ask', () => {
	const box = sandbox();
	let sockets = 0;

	/** Stands in for Harper on a domain socket. Its run asks for `approvals` approvals, and then answers. */
	async function harper({ approvals = 0, say = 'Done.', conflict, ending } = {}) {
		const row = { session_id: 's1', user: 'admin', status: 'completed', messages: [], pendingApprovals: [] };
		function advance() {
			if (row.pendingApprovals.length < approvals) {
				const [id, createdAt] = [`a${row.pendingApprovals.length}`, 0];
				row.pendingApprovals.push({ id, createdAt, toolName: 'http_fetch', arguments: REQUEST, reason: say });
				row.messages.push(calling(say));
				row.status = 'awaiting_approval';
			} else {
				row.messages.push({ role: 'assistant', content: say });
				Object.assign(row, { status: 'completed' }, ending);
			}
		}
		const operations = {
			agent_prompt: () => (advance(), [200, { session_id: 's1' }]),
			get_agent_session: ({ after }) => [200, { ...row, messages: row.messages.slice(after) }],
			get_agent_approval: ({ approval_id }) => [200, { ...row.pendingApprovals.at(-1), approval_id, session_id: 's1' }],
			cancel_agent_run: () => (
				Object.assign(row, { status: 'aborted', errorCode: 'cancelled' }),
				[200, { cancelled: true }]
			),
			approve_agent_action({ approval_id: id, approved }) {
				if (conflict === 'disabled') return [409, { error: 'the agent is disabled' }];
				row.pendingApprovals.at(-1).resolved = true;
				row.messages.push({ role: 'tool', content: JSON.stringify({ ok: false, error: say }) });
				advance();
				return conflict === 'taken' ? [409, { error: 'already resolved' }] : [200, { id, approved }];
			},
		};
		const domainSocket = join(box.home, `socket${sockets++}`);
		const server = await box.server(({ body }, response) => {
			const request = JSON.parse(body);
			const [status, reply] = operations[request.operation]?.(request) ?? [400, { error: 'not found' }];
			response.writeHead(status).end(JSON.stringify(reply));
		}, domainSocket);
		const config = box.write(`${sockets}.yaml`, { operationsApi: { network: { domainSocket } } });
		const sent = (name) => server.requests.map(({ body }) => JSON.parse(body)).filter((one) => one.operation === name);
		const decisions = () => sent('approve_agent_action').map(({ approved }) => approved);
		return { args: ['ask', 'Go.', '--config', config], sent, decisions };
	}

	it('approves only on a yes, and never at the end of input', async () => {
		const { args, decisions } = await harper({ approvals: 6 });
		const { code, stdout } = await box.run(args, { input: 'y\nyesterday\n\n YES \r\nno y\n' });
		expect(decisions()).to.eql([true, false, false, true, false, false]);
		expect([code, stdout]).to.eql([0, '| Done.\n']);
	});

	it('shows the whole request, and lets the model neither forge a line nor hide text', async () => {
		const { args } = await harper({ approvals: 1, say: HOSTILE });
		const { stdout, stderr } = await box.run(args);
		expect(stderr).to.include(`|   "body": "${'x'.repeat(400)}\\u{200B}\\u{E0041}end"\n`);
		expect(stderr).to.match(/^approval needed: .* a\.test /m);
		expect(stdout).to.include('\n| FORGED line\n');
		expect(stdout + stderr).not.to.match(/^FORGED/m);
		expect(controlsIn(stdout + stderr)).to.eql([]);
	});

	it('takes no answer that was typed on a terminal before the question', async () => {
		const { args, decisions } = await harper({ approvals: 1 });
		const { child, waitFor, done } = box.start(args, { terminal: true });
		child.stdin.write('y\n');
		await waitFor('stderr', /\[y\/N\]/);
		child.stdin.write('n\n');
		await done;
		expect(decisions()).to.eql([false]);
	});

	it('cancels the run on Ctrl-C at a question, and does not answer it', async () => {
		const { args, sent, decisions } = await harper({ approvals: 1 });
		const { child, waitFor, done } = box.start(args);
		await waitFor('stderr', /\[y\/N\]/);
		child.kill('SIGINT');
		const { code, stderr } = await done;
		expect(stderr).to.match(/\ncancelled\n$/);
		expect([code, sent('cancel_agent_run').length, decisions()]).to.eql([1, 1, []]);
	});

	it('follows on when someone else answered first', async () => {
		const { args } = await harper({ approvals: 1, conflict: 'taken' });
		const { code, stdout, stderr } = await box.run(args, { input: 'y\n' });
		expect(stderr).to.match(/^warning: .*already resolved/m);
		expect([code, stdout]).to.eql([0, '| Done.\n']);
	});

	it('stops when Harper takes no answer and the approval stays open', async () => {
		const { args, decisions } = await harper({ approvals: 1, conflict: 'disabled' });
		const { code, stderr } = await box.run(args, { input: 'y\n' });
		expect(stderr).to.match(/^error: .*409.*the agent is disabled/m);
		expect([code, decisions()]).to.eql([1, [true]]);
	});

	it('exits with 1 when a run completes with an error', async () => {
		const { args } = await harper({ ending: { lastError: 'reached maxTurns' } });
		const { code, stdout } = await box.run([...args, '--json']);
		expect(JSON.parse(stdout)).to.include({ session_id: 's1', status: 'completed', lastError: 'reached maxTurns' });
		expect(code).to.equal(1);
	});
});
