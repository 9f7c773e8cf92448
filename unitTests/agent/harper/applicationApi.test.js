import { expect } from 'chai';
import { offerToApplications } from '../../../agent/harper/applicationApi.ts';
import { rejection } from '../../support/network.js';

describe('harperAgent.task', () => {
	before(offerToApplications);
	after(() => delete globalThis.harperAgent);

	it('rejects with a code what is no task, or cannot be written as JSON', async () => {
		const input = {};
		input.self = input;
		for (const request of ['Sort it.', { instructions: 'Sort it.', schema: {}, input }]) {
			expect(await rejection(globalThis.harperAgent.task(request))).to.include({
				code: 'invalid_task',
				statusCode: 400,
			});
		}
	});
});
