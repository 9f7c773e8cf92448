// What an approver is told, at a terminal, over MCP and in a browser. The console runs this file, so it uses nothing of
// Node's. Outside text is left as it came, and each front end marks what is invisible in it.
import { HTTP_FETCH } from '../../utility/hdbTerms.ts';
import { valueAt } from '../../utility/values.ts';
import type { Approval, HeldCall } from './approval.ts';

type Held = Omit<HeldCall, 'toolCallId'>;

/** Such as `Send a POST request to` and `api.example.com`. */
export interface Headline {
	action: string;
	subject: string;
}

/** A sentence for the approver, and the setting behind it for the operator. */
export interface Reason {
	text: string;
	setting?: string;
}

/** A label of ours over outside text. Each of `items` and `urls` is one line, whatever it holds. */
export type Section = { label: string } & (
	{ text: string } | { items: readonly string[] } | { urls: readonly string[]; method?: string }
);

export interface Description extends Headline {
	reasons: Reason[];
	/** Nothing is shortened or masked: the approver answers for all of it. */
	sections: Section[];
	/** What the sections do not show. */
	hint: string;
}

const GUARD = 'agent.httpFetch.dataGuard';
/** What `trust_host` lifts. */
const GUARDS_OWN = ['dataGuard', 'untrustedInput'];

const REASONS: Record<string, (held: Held) => Reason> = {
	dataGuard: ({ request, browse }) => ({
		text: `The agent has read confidential data, and ${request || browse ? 'this could carry it out' : 'this could put it where it counts as public'}.`,
		setting: GUARD,
	}),
	untrustedInput: () => ({
		text: 'This changes something, and a page, row or other result that the agent read may have ordered it.',
		setting: GUARD,
	}),
	rules: () => ({ text: 'A rule for this host asks a person first.', setting: 'agent.httpFetch.rules' }),
	approve: () => ({ text: 'Requests with this method need approval.', setting: 'agent.httpFetch.approve' }),
	destructive: () => ({ text: 'This tool can change or delete data.', setting: 'agent.autoApprove' }),
	approvalReason: ({ reason }) => ({ text: `The tool asks for approval: ${reason}` }),
};

/** Harper's writes: the verb, the argument that lists the records, and the word before the table. */
const WRITES: Record<string, [verb: string, list: string, preposition: string]> = {
	insert: ['Add', 'records', 'to'],
	update: ['Change', 'records', 'in'],
	upsert: ['Add or change', 'records', 'in'],
	delete: ['Delete', 'ids', 'from'],
};

function count(amount: number, noun: string): string {
	return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
}

function hostOf(url: string): string {
	return URL.parse(url)?.host ?? url;
}

function writeHeadline({ toolName, arguments: given }: Held): Headline | undefined {
	if (!Object.hasOwn(WRITES, toolName)) return undefined;
	const [verb, list, preposition] = WRITES[toolName]!;
	const [database, table, records] = ['database', 'table', list].map((key) => valueAt(given, [key]));
	if (typeof database !== 'string' || typeof table !== 'string' || !Array.isArray(records)) return undefined;
	return { action: `${verb} ${count(records.length, 'record')} ${preposition}`, subject: `${database}.${table}` };
}

/** What the call does, and to what. */
export function headlineOf(held: Held): Headline {
	const { toolName, request, browse, arguments: given } = held;
	if (request) return { action: `Send a ${request.method} request to`, subject: hostOf(request.url) };
	if (browse) {
		const hosts = [...new Set(browse.urls.map(hostOf))];
		const subject = hosts.length === 1 ? hosts[0]! : count(hosts.length, 'host');
		return { action: `Browse from ${count(browse.urls.length, 'URL')} on`, subject };
	}
	// An approval that 0.2.0 stored has only the model's arguments.
	const url = toolName === HTTP_FETCH && valueAt(given, ['url']);
	if (typeof url === 'string') return { action: 'Send a request to', subject: hostOf(url) };
	return writeHeadline(held) ?? { action: 'Run the tool', subject: toolName };
}

function reasonsOf(held: Held): Reason[] {
	const { objections = [], reason } = held;
	const known = objections.length > 0 && objections.every((objection) => Object.hasOwn(REASONS, objection));
	return known ? objections.map((objection) => REASONS[objection]!(held)) : [{ text: reason }];
}

/** A list of plain values stays on one line, so that 300 ids do not fill nine screens. */
function argumentsText(given: unknown): string {
	// A line break is never inside a JSON string, so this finds only real lists.
	const plainList = /\[\n(?: *[^\s[\]{}][^\n]*\n)+ *\]/g;
	return JSON.stringify(given ?? {}, undefined, 2).replace(plainList, (list) => list.replace(/\n */g, ' '));
}

function contentOf({ request, browse, arguments: given }: Held): Pick<Description, 'sections' | 'hint'> {
	if (browse) {
		const sections = [
			{ label: 'Task', text: browse.task },
			{ label: count(browse.urls.length, 'URL'), urls: browse.urls },
		];
		return { sections, hint: 'The task and each URL may reach any host that the policy admits.' };
	}
	if (!request) {
		const sections = [{ label: 'Arguments', text: argumentsText(given) }];
		return { sections, hint: 'These are the arguments as the model wrote them.' };
	}
	const { method, url, headers, body } = request;
	const items = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
	const sections: Section[] = [{ label: 'Request', method, urls: [url] }];
	if (items.length > 0) sections.push({ label: 'Headers', items });
	if (body) sections.push({ label: `Body, ${count(new TextEncoder().encode(body).length, 'byte')}`, text: body });
	return {
		sections,
		hint: `${body ? '' : 'There is no body. '}Any credentials in the policy are added when it is sent.`,
	};
}

export function describeHold(held: Held): Description {
	return { ...headlineOf(held), reasons: reasonsOf(held), ...contentOf(held) };
}

/** The queued calls that go without a question once the approval's host is trusted. */
export function freedByTrust({ host, queued = [] }: Approval): HeldCall[] {
	return queued.filter(
		(call) => host !== undefined && call.host === host && call.objections?.every((each) => GUARDS_OWN.includes(each))
	);
}

/** The queued calls that come after one which nobody is shown. If that reads something confidential, they ask again. */
export function mayAskAgain({ position = 0, queued = [] }: Approval): HeldCall[] {
	return queued.filter((call, index) => call.position !== position + index + 1);
}
