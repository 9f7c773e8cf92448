// The guard's two rules. Neither looks at content, since a model can hide a row in any part of a request.
//
// 1. `dataGuard`: after a confidential read, whatever could carry it out waits.
// 2. `untrustedInput`: after any result, whatever changes something waits, since that result may have ordered it.
import { isSafeMethod } from '../../config/options.ts';
import { compileDataGuard, type DataGuard } from '../policy/dataGuard.ts';
import { overridesMethod } from '../policy/overrides.ts';
import type { Policy } from '../policy/policy.ts';
import { hostAndPort } from '../policy/target.ts';
import type { Basis, Decision, GuardRule, HopRequest } from '../policy/verdict.ts';
import { wireKey } from '../policy/url.ts';
import { approvedObjections, type GuardState, type Spent } from './step.ts';

export interface RequestAction {
	type: 'request';
	request: HopRequest;
	/** For a redirect or a retry: the earlier hops of its call, and whether each was answered confidentially. */
	via?: readonly { request: HopRequest; confidential: boolean }[];
}

export interface BrowseAction {
	type: 'browse';
	urls: readonly string[];
	/** Whether the model wrote the task. If not, it is the first prompt. */
	ownTask: boolean;
}

export interface WriteAction {
	type: 'write';
	/** As `database.table`. */
	table: string;
	/** Whether it could change the table's attributes or its count of records. */
	changesDescription: boolean;
}

export type Action = RequestAction | BrowseAction | WriteAction;
export type GuardDecision = Decision & { spent?: Spent };
type GuardPolicy = Pick<Policy, 'dataGuard' | 'rules' | 'reportOnly'>;

/** For each rule, why it lets the action go. Undefined where it objects. */
type Findings = Record<GuardRule, Basis | undefined> & { spent?: Spent };

/** How often a server is asked is a signal too. */
const MAX_USES_OF_A_TYPED_URL = 3;
const MAX_TYPED_USES = 30;
const RULES = ['dataGuard', 'untrustedInput'] as const;
const NO_EXCEPTIONS = compileDataGuard({ action: 'refuse' });

/** The settings that govern a conversation. Undefined while the guard is off. */
export function guardOf({ dataGuard }: GuardPolicy, { sealed }: GuardState): DataGuard | undefined {
	return dataGuard ?? (sealed ? NO_EXCEPTIONS : undefined);
}

/** `www.example.com` is typed by http and by https, and the two share its uses. */
function usesOf(spent: readonly string[], url: string): number {
	const spelling = (each: string): string => each.replace(/^https?:\/\/(?=www\.)/, '');
	return spent.filter((each) => spelling(each) === spelling(url)).length;
}

/** What it takes to fetch URLs that the model did not choose. Undefined unless each has a free use left. */
function freeUses({ tables }: DataGuard, state: GuardState, urls: readonly string[]): Spent | undefined {
	const before = state.spent;
	const [typed, stored] = [[...before.typedUrls], [...before.storedUrls]];
	for (const url of urls) {
		const typedLeft = typed.length < MAX_TYPED_USES && usesOf(typed, url) < MAX_USES_OF_A_TYPED_URL;
		if (state.typed.has(url) && typedLeft) typed.push(url);
		else if (state.stored.has(url) && stored.length < tables.maxStoredUrls && !usesOf(stored, url)) stored.push(url);
		else return undefined;
	}
	const [typedUrls, storedUrls] = [typed.slice(before.typedUrls.length), stored.slice(before.storedUrls.length)];
	return { ...(typedUrls.length > 0 && { typedUrls }), ...(storedUrls.length > 0 && { storedUrls }) };
}

function basisOfUses({ storedUrls }: Spent): Basis {
	return storedUrls ? 'stored_url' : 'typed_url';
}

/** Whether the model chose nothing in it but the URL. */
function isPlain({ method, headers, body }: HopRequest): boolean {
	return isSafeMethod(method) && body === undefined && Object.keys(headers).length === 0;
}

/** Under `action: refuse`, nothing that an approver once said counts. */
function approval({ action }: DataGuard, state: GuardState, rule: GuardRule): Basis | undefined {
	return action === 'approve' && approvedObjections(state).includes(rule) ? 'approval' : undefined;
}

function onRequest({ rules }: GuardPolicy, guard: DataGuard, state: GuardState, action: RequestAction): Findings {
	const { request, via = [] } = action;
	const earlier = via.map((hop) => hop.request);
	const first = earlier[0] ?? request;
	const isElsewhere = ({ url }: HopRequest): boolean => url.origin !== request.url.origin;
	const isSendTo = ({ target }: HopRequest): boolean => guard.sendTo.match(target.host, target.port) !== undefined;
	const isTrusted = ({ target }: HopRequest): boolean =>
		guard.action === 'approve' && state.trusted.has(hostAndPort(target));
	const onSomeonesWord = (rule: GuardRule): Basis | undefined =>
		(earlier.some(isElsewhere) ? undefined : approval(guard, state, rule)) ??
		(isTrusted(request) ? 'trusted_host' : undefined);

	const changes = !isSafeMethod(request.method) || overridesMethod(request);
	// A redirect to another host or port is a stranger's order too. One from http to https has no port on either side.
	const ordered = state.untrusted === false ? first.url.host !== request.url.host : state.untrusted;
	const untrustedInput =
		changes && ordered && !rules.nameMethodOf(request) ? onSomeonesWord('untrustedInput') : 'clean';

	// A server can put into its redirect what it knows, or what it was sent earlier.
	const carries = via.some((hop) => hop.confidential && isElsewhere(hop.request));
	if (!state.confidential && !carries) return { dataGuard: 'clean', untrustedInput };
	if (isSendTo(request)) return { dataGuard: 'send_to', untrustedInput };
	const knows = carries || [first, ...earlier].some((each) => isSendTo(each) || isTrusted(each));
	const spent = !knows && isPlain(first) ? freeUses(guard, state, [wireKey(first.url)]) : undefined;
	return { dataGuard: spent ? basisOfUses(spent) : onSomeonesWord('dataGuard'), untrustedInput, spent };
}

/**
 * A side conversation may pass its URL and its task to any host. So after a confidential read, it is free only if it adds
 * nothing: its URL is typed or stored, its task is the first prompt, and neither comes from a confidential prompt.
 */
function onBrowse(guard: DataGuard, state: GuardState, { urls, ownTask }: BrowseAction): Findings {
	if (!state.confidential) return { dataGuard: 'clean', untrustedInput: 'clean' };
	const adds = ownTask || state.firstPrompt !== 'public' || urls.some((url) => state.typedInConfidence.has(url));
	const spent = adds ? undefined : freeUses(guard, state, urls);
	const dataGuard = spent ? basisOfUses(spent) : approval(guard, state, 'dataGuard');
	return { dataGuard, untrustedInput: 'clean', spent };
}

/** What is declared harmless must stay so, or one conversation could leave there what another then sends. */
function onWrite(guard: DataGuard, state: GuardState, { table, changesDescription }: WriteAction): Findings {
	const { publicTables, storedUrls, publicSchema } = guard.tables;
	const declared = publicTables.includes(table) || storedUrls.some((entry) => entry.startsWith(`${table}.`));
	const shows = declared || (publicSchema && changesDescription);
	return {
		dataGuard: shows && state.confidential ? approval(guard, state, 'dataGuard') : 'clean',
		untrustedInput: declared && state.untrusted ? approval(guard, state, 'untrustedInput') : 'clean',
	};
}

function findingsOn(policy: GuardPolicy, guard: DataGuard, state: GuardState, action: Action): Findings {
	if (action.type === 'request') return onRequest(policy, guard, state, action);
	return action.type === 'browse' ? onBrowse(guard, state, action) : onWrite(guard, state, action);
}

export function decide(policy: GuardPolicy, state: GuardState, action: Action): GuardDecision {
	const guard = guardOf(policy, state);
	if (!guard) return { outcome: 'free', objections: [] };
	const findings = findingsOn(policy, guard, state, action);
	const { dataGuard, untrustedInput, spent } = findings;
	const objections = RULES.filter((rule) => !findings[rule]);
	if (objections.length === 0) {
		return { outcome: 'free', objections, basis: untrustedInput === 'clean' ? dataGuard : untrustedInput, spent };
	}
	if (state.sealed) return { outcome: 'refused', objections };
	if (policy.reportOnly) return { outcome: 'waived', objections, spent };
	return { outcome: guard.action === 'approve' ? 'held' : 'refused', objections, spent };
}
