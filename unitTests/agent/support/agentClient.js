import { expect } from 'chai';
import { waitFor } from '../../../examples/scratchHarper.ts';

/** The parsed tool results of a conversation. */
export const resultsOf = ({ messages }) =>
	messages.filter(({ role }) => role === 'tool').map(({ content }) => JSON.parse(content));

export const openApproval = ({ pendingApprovals }) => pendingApprovals.find(({ resolved }) => !resolved);

/** What a client does with the operations, over any `operate(request)` that gives `{ status, body }`. */
export function agentClient(operate) {
	const client = {
		attempt: (operation, fields) => operate({ operation, ...fields }),
		async call(operation, fields) {
			const { status, body } = await client.attempt(operation, fields);
			expect(status, JSON.stringify(body)).to.equal(200);
			return body;
		},
		prompt: async (message, session_id) => (await client.call('agent_prompt', { message, session_id })).session_id,
		session: (session_id) => client.call('get_agent_session', { session_id }),
		settled: (session_id) =>
			waitFor('the run to end', async () => {
				const row = await client.session(session_id);
				return row.status !== 'running' && row;
			}),
		converse: async (message, session_id) => client.settled(await client.prompt(message, session_id)),
		async decide(row, approved) {
			const { session_id } = row;
			await client.call('approve_agent_action', { session_id, approval_id: openApproval(row).id, approved });
			return client.settled(session_id);
		},
	};
	return client;
}
