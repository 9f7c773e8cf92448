import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { Turns } from '../../utility/turns.ts';

/** Each letter asks once, as that user. `finish` frees the oldest place of a user. */
async function queue(places, users) {
	const turns = new Turns(places);
	const admitted = [];
	const held = [];
	for (const user of users.split('')) {
		void turns
			.take(new AbortController().signal, { user })
			.then((free) => admitted.push(user) && held.push({ user, free }));
	}
	await nextTurn();
	async function finish(user) {
		held
			.splice(
				held.findIndex((place) => place.user === user),
				1
			)[0]
			.free();
		await nextTurn();
	}
	return { order: () => admitted.join(''), finish };
}

describe('Turns', () => {
	it('keeps one more place for a user who has none, and only one', async () => {
		expect((await queue(2, 'aaaabbc')).order()).to.equal('aab');
	});

	it('gives a free place to whoever holds the fewest', async () => {
		const { order, finish } = await queue(4, 'aaaaaaabbb');
		for (const user of ['a', 'a', 'a']) await finish(user);
		expect(order()).to.equal('aaaabba');
	});

	it('goes round those who hold as many', async () => {
		const { order, finish } = await queue(1, 'xyaaabbbccc');
		for (const user of ['y', 'a', 'b', 'c']) await finish(user);
		expect(order()).to.equal('xyabca');
	});
});
