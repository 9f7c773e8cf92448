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

	const DAY = 86_400_000;
	const orderAt = (time, node) => ({ id: `order/${String(time).padStart(15, '0')}/random`, node, user: 'ada' });

	for (const skew of [-DAY, -5000, DAY]) {
		it(`obeys a node whose clock is off by ${skew} ms once, and not again after a restart`, async () => {
			const node = nodeNamed('b');
			await node.obey();
			await tables.get('hdb_agent_stop').put(orderAt(Date.now() + skew, 'a'));
			await node.obey();
			await node.obey();
			await nodeNamed('b').obey();
			expect(stops).to.deep.equal(['b: ada on a']);
		});
	}

	it("withdraws its own order after an hour, and no other node's", async () => {
		const node = nodeNamed('a');
		const orders = [orderAt(Date.now() - DAY, 'a'), orderAt(Date.now(), 'a'), orderAt(Date.now() - 2 * DAY, 'b')];
		const table = tables.get('hdb_agent_stop');
		for (const order of orders) await table.put(order);
		await node.obey();
		expect(await Promise.all(orders.map(({ id }) => table.get(id)))).to.deep.equal([undefined, orders[1], orders[2]]);
	});

	it('stops a node that the order reaches late, and none that has restarted since', async () => {
		const cutOff = nodeNamed('b');
		await nodeNamed('a').send('ada', 0);
		await Promise.all([cutOff.obey(), nodeNamed('c').obey()]);
		expect(stops).to.deep.equal(['b: ada on a']);
	});
});
