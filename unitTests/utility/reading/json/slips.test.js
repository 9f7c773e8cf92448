import { expect } from 'chai';
import { checkSelect } from '../../../../utility/reading/json/checkSelect.ts';
import { select } from '../../../../utility/reading/json/select.ts';

function run(data, expression, linksOn) {
	expect(checkSelect(expression)).to.equal(undefined);
	const selection = select({ text: JSON.stringify(data), lines: false }, expression, linksOn);
	expect(selection.fault, selection.detail).to.equal(undefined);
	return selection;
}

const SHOP = {
	total: 159.5,
	orders: [
		{
			id: 1,
			state: 'open',
			price: '9.50',
			count: 10,
			paid: true,
			flag: 0,
			zip: '02134',
			tags: ['new'],
			cost: '$900',
			weight: 5,
			app: '1.9.0',
			on: '12/31/2030',
			at: '2031-05-04T23:00:00-05:00',
			lines: [{ qty: 1 }, { qty: 3 }],
			note: null,
		},
		{
			id: 2,
			state: 'done',
			price: '120.00',
			count: 5,
			paid: false,
			flag: 1,
			zip: '90210',
			tags: [],
			cost: '$1,200',
			weight: '12',
			app: '1.10.0',
			on: '01/15/2031',
			at: '2031-05-05T01:00:00Z',
			lines: [{ qty: 4 }],
			note: 'Late',
			customer: { name: 'Acme' },
		},
		{
			id: 3,
			price: '30.00',
			count: 100,
			paid: true,
			flag: 1,
			zip: '10001',
			tags: ['old'],
			cost: '$50',
			weight: 20,
			app: '1.2.0',
			on: '02/20/2031',
			at: '2031-01-01T00:00:00Z',
			lines: [],
		},
	],
};

describe('a slip in select', () => {
	for (const [expression, kind] of [
		['orders[?state=="open"].id', 'keyForText'],
		['orders[?state!=open].id', 'keyForText'],
		['orders[?"open"==state].id', 'keyForText'],
		['orders[?count>"7"].id', 'keyForText'],
		['orders[?contains(tags, "new")].id', 'keyForText'],
		['sum(orders[].qty)', 'missingKey'],
		['sum(orders[].total)', 'missingKey'],
		["length(orders[?status!='done'])", 'missingKey'],
		["length(orders[?!(status=='done')])", 'missingKey'],
		["orders[?status=='open' || paid].id", 'missingKey'],
		["orders[?customer.title=='Acme'].id", 'missingKey'],
		['orders[].{id: id, name: name}', 'missingKey'],
		['orders[?!Paid].id', 'missingKey'],
		['length(orders[?lines.qty > `1`])', 'keyOfList'],
		['length(orders[?paid].id[0])', 'notList'],
		["length(orders[?count>'7'])", 'types'],
		['length(orders[?price>`10`])', 'types'],
		['orders[?weight>`10`].id', 'types'],
		['orders[?weight==`12`].id', 'types'],
		["orders[?id!='2'].id", 'types'],
		["orders[?paid=='true'].id", 'types'],
		["orders[?note!='null'].id", 'types'],
		["orders[?tags=='new'].id", 'types'],
		["contains(orders[].id, '2')", 'types'],
		["orders[?!state=='open'].id", 'types'],
		['max_by(orders,&price).id', 'textOrder'],
		['min(orders[].price)', 'textOrder'],
		['sort_by(orders,&cost)[].id', 'textOrder'],
		["orders[?price>'50'].id", 'textOrder'],
		['max(orders[].app)', 'textOrder'],
		['max_by(orders,&on).id', 'textOrder'],
		['max_by(orders,&at).id', 'textOrder'],
		["orders[?'state'=='open'].id", 'constant'],
		["orders[?state=='open' || 'done'].id", 'constant'],
		["max_by(orders,&'count').id", 'constant'],
		["length('orders')", 'constant'],
		['orders[?flag].id', 'truthy'],
		["length(orders[?state=='Open'])", 'nearMatch'],
		["length(orders[?price=='9.5'])", 'nearMatch'],
		["length(orders[?customer && contains(customer.name, 'acme')])", 'nearMatch'],
		['sum(orders[].to_number(cost))', 'notNumber'],
		['length(orders[].lines[?qty > `3`])', 'countsLists'],
		['length(@)', 'countsKeys'],
		['orders[?id==`3`].length(@)', 'countsKeys'],
	]) {
		it(`is ${kind} in ${expression}`, () => {
			expect(run(SHOP, expression).slips.map((slip) => slip.kind)).to.deep.equal([kind]);
		});
	}

	it("names the key, and keeps the standard's result", () => {
		expect(run(SHOP, 'sum(orders[].cuont)')).to.deep.include({
			body: '0',
			slips: [{ kind: 'missingKey', key: 'cuont', closest: 'count' }],
		});
	});

	for (const expression of [
		"orders[?state=='open'].id",
		"length(orders[?state=='lost'])",
		'orders[?"state"==\'open\']."id"',
		'orders[?count>id].id',
		'orders[?count>`7` && paid].id',
		'orders[?!state].id',
		'orders[?!refunded].id',
		'orders[?refunded==`null`].id',
		'orders[?note!=`null`].id',
		'orders[?id==`3`].{id: id, state: state}',
		'orders[2].[id, customer.name]',
		"orders[].[nickname || 'none', not_null(alias, id)]",
		"errors[0].message || 'fine'",
		'orders[?id==`9`].anything',
		"orders[?id=='2' || id==`2`].id",
		"orders[?type(weight)=='number' && weight>`10`].id",
		"orders[?contains(tags, 'old')].id",
		'max_by(orders,&to_number(price)).id',
		'sort_by(orders,&zip)[].id',
		'sort(orders[].state)',
		'min(orders[].at)',
		"orders[?at>='2031-05-01'].id",
		'length(orders[].lines[] | [?qty > `3`])',
		'length(orders[].lines)',
		'orders[].length(lines[?qty > `1`])',
		'length(keys(@))',
		'orders[].{n: count} | [?n > `7`].n',
		'let $least = `7` in orders[?count > $least].id',
	]) {
		it(`is not seen in ${expression}`, () => {
			expect(run(SHOP, expression)).to.deep.include({ slips: [], morePages: undefined });
		});
	}
});

describe('further pages that select hides', () => {
	const rows = [{ id: 1, tags: ['a'] }, { id: 2 }, { id: 3 }];

	for (const [signs, total] of [
		[{ total: 250, has_more: true, next: '/rows?page=2' }, 250],
		[{ total: 250 }, 250],
		[{ total_count: 250, incomplete_results: false }, 250],
		[{ count: 250, next: 'https://api.example/rows?page=2', previous: null }, 250],
		[{ startAt: 0, maxResults: 3, total: 250 }, 250],
		[{ meta: { pagination: { page: 1, pageCount: 84, total: 250 } } }, 250],
		[{ kind: 'list', etag: 'a', nextPageToken: 'b' }],
		[{ '@odata.nextLink': 'https://api.example/rows?$skip=3' }],
		[{ ok: true, response_metadata: { next_cursor: 'b' } }],
		[{ _links: { self: { href: '/1' }, next: { href: '/2' } } }],
		[{ pageInfo: { hasNextPage: true, endCursor: 'b' } }],
		[{ paging: { next: { after: 'b' } } }],
		[{ page: 1, total_pages: 9 }],
		[{ links: [{ rel: 'next', href: '/2' }] }],
		[{ status: 'ok', took: 4, total: 250 }, 250],
		[{ result_info: { count: 3, total_count: 250 } }, 250],
		[{ last: false, number: 0, size: 3 }],
		[{ offset: 'itr1/rec3' }],
	]) {
		it(`are seen in ${JSON.stringify(signs)}`, () => {
			expect(run({ ...signs, rows }, 'length(rows)').morePages).to.deep.equal({ total });
			expect(run({ data: { ...signs, rows } }, 'data.rows[].id').morePages).to.deep.equal({ total });
		});
	}

	for (const signs of [
		{ total: 3, has_more: false, next: null },
		{ total: 250, page: 84, next: null },
		{ total: 250, offset: 247, limit: 3 },
		{ total_count: 3 },
		{ page: 0, nbPages: 1 },
		{ total: 6 },
		{ page: 9, total_pages: 9 },
		{ pageInfo: { hasNextPage: false, endCursor: 'b' }, totalCount: 250 },
		{ response_metadata: { next_cursor: '' } },
		{ id: 7, currency: 'EUR', total: 250 },
		{ title: 'A post', author: 'Ann', next: '/another-post' },
	]) {
		it(`are not seen in ${JSON.stringify(signs)}`, () => {
			expect(run({ ...signs, rows }, 'length(rows)').morePages).to.equal(undefined);
		});
	}

	const page = { meta: { total: 250, has_more: true }, data: { rows } };
	for (const [expression, hidden] of [
		['data', true],
		['data.rows', true],
		['data.rows[-1].id', true],
		['length(data.rows[?id > `5`])', true],
		['@', false],
		['meta.total', false],
		['data.rows[0].tags[]', false],
		['data.rows[:2].id', false],
		['{n: length(data.rows), more: meta.has_more}', false],
		['[meta, data.rows[].id]', false],
	]) {
		it(`${hidden ? 'are' : 'are not'} hidden by ${expression}`, () => {
			expect(run(page, expression).morePages !== undefined).to.equal(hidden);
		});
	}

	it('belong to the list that the sign is beside', () => {
		const data = {
			open: { rows, pageInfo: { hasNextPage: true } },
			closed: { rows, pageInfo: { hasNextPage: false } },
		};
		expect(run(data, 'length(open.rows)').morePages).to.not.equal(undefined);
		expect(run(data, 'length(closed.rows)').morePages).to.equal(undefined);
	});
});
