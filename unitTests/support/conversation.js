import { START, step } from '../../utility/gate/guard/step.ts';

/** A context whose conversation has had these events of the guard's. `spent` collects the free uses that it takes. */
export function after(events, fields) {
	const spent = [];
	const conversation = {
		state: events.reduce(step, START),
		calls: 0,
		read: () => ['search (crm.company)'],
		earlierFetches: () => [],
		spend: async (uses) => void spent.push(uses),
		...fields,
	};
	return { conversation, spent };
}
