import { expect } from 'chai';
import fc from 'fast-check';
import { checkSelect } from '../../../../utility/reading/json/checkSelect.ts';
import { select } from '../../../../utility/reading/json/select.ts';
import { MAX_SHAPE_CHARS, shapeOf } from '../../../../utility/reading/json/shape.ts';

function run(text, expression, lines = false) {
	expect(checkSelect(expression)).to.equal(undefined);
	const result = select({ text, lines }, expression);
	return result.body ?? `${result.fault}: ${result.detail}`;
}

describe('checkSelect', () => {
	for (const [expression, character, advice] of [
		['a..b', 3, ''],
		['a[?b > 10]', 8, 'backticks'],
		["a[?b = 'x']", 6, '=='],
		["a[?b == 'x]", 9, 'never closed'],
		['a[?b == `x`]', 9, "'like this'"],
		['a[?b == true]', 9, '`true`'],
		['a[?b and c]', 6, '&&'],
		['[a b]', 4, 'comma'],
		['a | count(@)', 5, 'length'],
		['größe', 3, '"like-this"'],
		['a[0', 4, 'ends too soon'],
		['a.#', 3, ''],
		[`${'('.repeat(33)}a${')'.repeat(33)}`, 33, '32 deep'],
	]) {
		it(`says where ${String(expression).slice(0, 20)} is wrong`, () => {
			expect(checkSelect(expression)).to.include(`at character ${character}`).and.include(advice);
		});
	}

	it('takes 2,000 characters and no more', () => {
		expect(checkSelect('a'.repeat(2000))).to.equal(undefined);
		expect(checkSelect('a'.repeat(2001))).to.include('2000');
	});
});

describe('select', () => {
	const ROWS = `[{"id":9007199254740993,"n":10,"at":"2031-05-04"},{"id":9007199254740992,"n":9,"at":"2031-06-01"},
		{"id":-9223372036854775808,"n":100,"at":"2030-01-01"}]`;

	for (const [expression, value] of [
		['[0].id', '9007199254740993'],
		['[?id == `9007199254740993`].n', '[10]'],
		['[?id != `9007199254740993`].n', '[9,100]'],
		['[?id > `9007199254740992`].n', '[10]'],
		['[?id < `0`].id', '[-9223372036854775808]'],
		['[?contains(`[9007199254740992]`, id)].n', '[9]'],
		["[?to_string(id) == '9007199254740993'].n", '[10]'],
		["[?id == to_number('9007199254740993')].n", '[10]'],
		['sort_by(@, &id)[].n', '[100,9,10]'],
		['[max([].id), min([].id), max_by(@, &id).n]', '[9007199254740993,-9223372036854775808,10]'],
		[
			'[sum([:2].id), abs([2].id), [0].id - [1].id, -[0].id]',
			'[18014398509481985,9223372036854775808,1,-9007199254740993]',
		],
		['[type([0].id), floor([0].id), ceil(`1.00000000000000000001`)]', '["number",9007199254740993,2]'],
		['let $first = [0].id in map(&(id == $first), @)', '[true,false,false]'],
		['sort([].n)', '[9,10,100]'],
		['[max_by(@, &at).n, min_by(@, &at).n]', '[9,100]'],
		["[?at >= '2031-01-01'].n", '[10,9]'],
		['[0].[constructor, toString, id.description]', '[null,null,null]'],
		["[to_number(''), to_number('0x10'), to_number('007')]", '[null,null,7]'],
		["{n: length(@), first: $[0].at | split(@, '-')[0], half: [0].n / `4`}", '{"n":3,"first":"2031","half":2.5}'],
	]) {
		it(`gives ${expression}`, () => expect(run(ROWS, expression)).to.equal(value));
	}

	for (const expression of ['avg([:2].id)', 'length([0].id)', 'sort([[0].n, [0].at])']) {
		it(`fails for ${expression}, and names the function`, () => {
			expect(run(ROWS, expression))
				.to.match(/^select_failed/)
				.and.include(`${expression.split('(')[0]}()`);
		});
	}

	it('changes no number, and nothing that only looks like one', () => {
		const text = '[1e400,12345678901234567.89,0.1,"12345678901234567890",{"__proto__":18446744073709551615}]';
		expect(run(text, '@')).to.equal(text);
		expect(run('{12345678901234567890:1}', '@')).to.match(/^not_json/);
	});

	it('sorts, filters and adds any integers of 64 bits as BigInt does', () => {
		const integers = fc.array(fc.bigInt(-(2n ** 63n), 2n ** 64n), { minLength: 1 });
		const property = fc.property(integers, (all) => {
			const sorted = all.toSorted((a, b) => Number(a - b));
			const [less, sum] = [all.filter((it) => it < all[0]), all.reduce((a, b) => a + b)];
			expect(run(`[${all.join()}]`, `[sort(@), [?@ < \`${all[0]}\`], sum(@)]`)).to.equal(
				`[[${sorted.join()}],[${less.join()}],${sum}]`
			);
		});
		fc.assert(property, { seed: 1, numRuns: 100 });
	});

	it('reads JSON lines as a list', () => {
		expect(run('{"a":1}\r\n\r\n{"a":2}\n', '[].a')).to.equal('[1,2]');
		expect(run('\x1e{"a":1}\n', '[].a', true)).to.equal('[1]');
		expect(run('{"a":1}\n{"a":', '[].a')).to.match(/^not_json/);
	});

	it('reads one script of JSON-LD as itself, and several as a list', () => {
		expect(select({ scripts: ['{"a":"x\ny"}', '{'] }, 'a')).to.include({ body: '"x y"', skipped: 1 });
		expect(select({ scripts: ['{"a":1}', '{"a":2}'] }, '[].a').body).to.equal('[1,2]');
	});

	it('names its limits of nesting and growth', () => {
		const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
		expect(run(nested(1000), '@')).to.equal(nested(1000));
		expect(run(nested(1001), '@')).to.match(/^json_nesting.*1000/);
		expect(run('1', Array(22).fill('[@,@]').join('|'))).to.match(/^select_failed.*1000001/);
	});
});

describe('a shape', () => {
	it('has keys, types and list lengths', () => {
		const data = {
			items: [
				{ id: 1, tags: [], 'e-mail': null },
				{ id: 2, tags: ['a'], 'e-mail': 'b' },
			],
			more: true,
		};
		expect(shapeOf(data)).to.equal('{items:[2 × {id:number,tags:[0-1 × string],"e-mail":null|string}],more:boolean}');
	});

	it('sums up a map of records', () => {
		const map = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`u${index}`, { age: index }]));
		expect(shapeOf(map)).to.equal('{500 keys like u0: {age:number}}');
	});

	it('stays short, and still shows the list beside a wide object', () => {
		const wide = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`key${index}`, index]));
		expect(shapeOf({ wide, rows: [{ id: 1 }] })).to.match(/…},rows:\[1 × {id:number}]}$/);
		const short = fc.property(
			fc.jsonValue({ depthSize: 'large' }),
			(data) => shapeOf([data, wide]).length <= MAX_SHAPE_CHARS
		);
		fc.assert(short, { seed: 1, numRuns: 50 });
	});
});
