import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { ClusterStop } from '../../../agent/harper/clusterStop.ts';
import { waitFor } from '../../../examples/scratchHarper.ts';
import { memoryHost } from '../support/memoryHost.js';

describe('the stop for a cluster', () => {
	let tables, stops;
	beforeEach(() => ([tables, stops] = [new Map(), []]));
	const nodeNamed = (node, stop = async (by) => stops.push(`${node}: ${by}`)) =>
		new ClusterStop({ host: memoryHost({ tables, node }), otherNodes: () => ['b', 'c', 'd'], stop });

	it('stops each other node once, and names one that failed and one that is silent', async () => {
		const nodes = [nodeNamed('a'), nodeNamed('b'), nodeNamed('c', () => Promise.reject(new Error('disk full')))];
		let answers;
		void nodes[0].send('ada', 300).then((given) => (answers = given));
		await waitFor('the answers', async () => (await Promise.all(nodes.map((node) => node.obey())), answers));
		expect(stops).to.deep.equal(['b: ada on a']);
		expect(answers.slice(0, 2)).to.deep.equal([{ node: 'b' }, { node: 'c', error: 'disk full' }]);
		expect(answers[2].error).to.include('did not answer');
	});

	it('stops a node that the order reaches late, and none that has restarted since', async () => {
		const cutOff = nodeNamed('b');
		await nodeNamed('a').send('ada', 0);
		await sleep(5);
		await Promise.all([cutOff.obey(), nodeNamed('c').obey()]);
		expect(stops).to.deep.equal(['b: ada on a']);
	});
});
