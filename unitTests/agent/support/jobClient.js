import { waitFor } from '../../../examples/scratchHarper.ts';
import { call } from './scriptedModel.js';

export const answer = (value, sources) => [call('answer', { value, sources })];

/** The text between « and » in a request to the model, wherever a task puts its inputs. */
export const markedIn = ({ messages }) => /«(.*?)»/.exec(JSON.stringify(messages))?.[1];

/** The operations on one job, over a client of the agent. */
export function jobClient(clientNow, job) {
	const operate = (operation, fields) => clientNow().call(operation, { job, ...fields });
	const self = {
		get: () => operate('get_agent_job'),
		start: (fields) => operate('run_agent_job', fields),
		cancel: () => operate('cancel_agent_job'),
		rows: async (status) => (await operate('list_agent_job_rows', { status, limit: 1000 })).rows,
		until: (holds) =>
			waitFor(`${job} to meet ${String(holds)}`, () => self.get().then((reply) => holds(reply) && reply), 20_000),
		ended: () => self.until(({ run }) => run?.endedAt),
		paused: () => self.until(({ run }) => run?.status === 'paused'),
		run: (fields) => self.start(fields).then(self.ended),
	};
	return self;
}
