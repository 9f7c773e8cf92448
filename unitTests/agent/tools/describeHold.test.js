import { expect } from 'chai';
import { describeHold, freedByTrust, mayAskAgain } from '../../../agent/tools/describeHold.ts';

const request = { method: 'POST', url: 'https://a.test/', headers: {} };
const fetching = (objections, host) => ({ toolName: 'http_fetch', request, reason: 'STORED', objections, host });

describe('the description of an approval', () => {
	it('counts the records of a write, names its table, and loses no argument', () => {
		const ids = [...Array(298).keys(), '[\n 1\n]', 'a  b'];
		const given = { database: 'd', table: 'customers', ids, nested: [[1], { a: [2] }] };
		const { action, subject, sections } = describeHold({ toolName: 'delete', arguments: given, reason: '' });
		expect([action.includes('300'), subject]).to.eql([true, 'd.customers']);
		expect(JSON.parse(sections[0].text)).to.eql(given);
		expect(sections[0].text.split('\n').length).to.be.below(20);
	});

	it('names the tool when its arguments are not those of a write', () => {
		for (const toolName of ['delete', 'constructor']) {
			expect(describeHold({ toolName, arguments: { ids: 'all' }, reason: '' }).subject).to.equal(toolName);
		}
	});

	it('gives each objection a sentence of its own, with the setting apart', () => {
		const { reasons } = describeHold(fetching(['dataGuard', 'untrustedInput', 'rules', 'approve', 'destructive']));
		expect(new Set(reasons.map(({ text }) => text)).size).to.equal(5);
		for (const { text, setting } of reasons) expect([/agent\.\w|_/.test(text), setting]).to.match(/^false,agent\./);
	});

	it("keeps the stored reason where it is a tool's own, or the objection is not known", () => {
		for (const objections of [['approvalReason'], ['approve', 'new'], undefined]) {
			expect(describeHold(fetching(objections)).reasons[0].text).to.include('STORED');
		}
	});

	it('knows which queued calls come after one that is not shown', () => {
		const queued = [3, 5, 6].map((position) => ({ position }));
		expect(mayAskAgain({ position: 2, queued })).to.eql(queued.slice(1));
	});

	it('knows which queued calls trust would send', () => {
		const freed = fetching(['dataGuard', 'untrustedInput'], 'a.test:443');
		const queued = [freed, fetching(['dataGuard'], 'b.test:443'), fetching(['dataGuard', 'approve'], 'a.test:443')];
		expect(freedByTrust({ ...freed, queued })).to.eql([freed]);
	});
});
