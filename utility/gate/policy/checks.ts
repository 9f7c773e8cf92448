import { isSafeMethod } from '../../config/options.ts';
import type { Address } from './addresses.ts';
import { BAD_PORTS, isOwnAddress, METADATA_NAMES } from './builtIn.ts';
import { credentialsFor } from './credentials.ts';
import { headerAmong, METHOD_OVERRIDE, overridesMethod, RANGE } from './overrides.ts';
import type { Policy } from './policy.ts';
import { isProxyItself, proxyFor } from './proxy.ts';
import { hostAndPort, isLoopback, namesLoopback } from './target.ts';
import { approvedFor, type Circumstances, type HopRequest, type RefusalReason } from './verdict.ts';

/** What a check looks at. */
export interface Subject extends Circumstances {
	policy: Policy;
	request: HopRequest;
	/** The URL's own address, or one answer to the lookup of its name. */
	address: Address | undefined;
	/** Whether `address` is such an answer. */
	resolved: boolean;
	/** What the proxy's name resolves to, where that matters. */
	proxyAddresses?: readonly Address[];
}

export interface Check {
	reason: RefusalReason;
	/** `url` is decided before any lookup. `address` is decided then too, and again for each answer. */
	stage: 'url' | 'address';
	/** Gives the rule that objects, if one does. */
	test(subject: Subject): string | false | undefined;
	message(subject: Subject, rule: string): string;
	/** What `reportOnly` does with it. Without this, nothing. */
	waive?: 'as the guard decides' | 'without credentials';
	/** Whether an operator's approval lifts it. */
	asks?(subject: Subject): boolean;
	/** For one that asks: nothing is looked up while it waits. */
	beforeLookup?: true;
	/** For one that asks: whether a redirect that it stops is the call's result. */
	holdsRedirect?(subject: Subject): boolean;
	temporary?: true;
}

const where = ({ request }: Subject): string => hostAndPort(request.target);
const what = (subject: Subject): string => `${subject.request.method} to ${where(subject)}`;
const it = (subject: Subject): string => where(subject) + (subject.resolved ? ' resolves to an address that' : '');
const kind = ({ address }: Subject): string => `${address?.class.replaceAll('_', '-')} address`;
const isPrivate = ({ address }: Subject): boolean => address !== undefined && address.class !== 'public';
const isHeld = ({ decision }: Subject): boolean => decision.outcome === 'held';
const unapproved = (subject: Subject): string =>
	isHeld(subject) ? ", so it needs an operator's approval, and has none" : '';
const setting = ({ policy }: Subject, key: string): string => policy.settingPrefix + key;

function isExcepted({ policy: { allowPrivate }, request: { target }, address }: Subject): boolean {
	return [target.host, address?.host ?? target.host].some((host) => allowPrivate.match(host, target.port));
}

/** What to do in place of a request that the data guard stops. */
function guardAdvice({ policy: { dataGuard, browse }, task }: Subject): string {
	if (task) return 'Answer with what you have';
	const stored = dataGuard?.tables.storedUrls.length ? ` or stored in ${dataGuard.tables.storedUrls.join(', ')}` : '';
	return (
		`After such a read, only hosts in sendTo and a few plain GETs of URLs typed in a prompt${stored} are free: ` +
		`fetch pages first, within one reply too, and read data after${browse ? '. To read pages now, give all their URLs to browse in one call' : ''}`
	);
}

/**
 * Every check, in order. The first refusal wins. Those that ask come last, so that nobody is asked about a request
 * that would be refused anyway.
 */
export const CHECKS: readonly Check[] = [
	{
		reason: 'disabled',
		stage: 'url',
		test: ({ policy }) => policy.disabled && 'httpFetch',
		message: (subject) => `${where(subject)} cannot be reached, because fetching is switched off`,
	},
	{
		reason: 'metadata',
		stage: 'address',
		test: ({ request, address }) =>
			(address?.class === 'metadata' || METADATA_NAMES.has(request.target.host)) && 'built-in',
		message: (subject) => `${it(subject)} is blocked by metadata-host policy`,
	},
	{
		reason: 'link_local',
		stage: 'address',
		test: ({ address }) => address?.class === 'link_local' && 'built-in',
		message: (subject) => `${it(subject)} is blocked by link-local policy`,
	},
	{
		reason: 'unspecified',
		stage: 'address',
		test: ({ address }) => address?.class === 'unspecified' && 'built-in',
		message: (subject) => `${it(subject)} is an unspecified address, which is never reachable`,
	},
	{
		reason: 'invalid',
		stage: 'address',
		test: ({ address, resolved }) => resolved && !address && 'built-in',
		message: (subject) => `${where(subject)} resolves to something that is not an address`,
	},
	{
		reason: 'operations_port',
		stage: 'address',
		test({ policy, request, address }) {
			const { port } = request.target;
			if (!policy.operationsPorts.has(port)) return false;
			// Refusing the web's own ports on every host would leave nothing to fetch.
			const everyHost = port !== 80 && port !== 443;
			return (everyHost || isOwnAddress(policy, address)) && 'operationsApi.network';
		},
		message: (subject) => `${where(subject)} is on a port of Harper's operations API, which is never reachable`,
	},
	{
		reason: 'authorize_local',
		stage: 'address',
		test: ({ policy, request: { target }, address, reach }) =>
			reach !== 'super_user' &&
			policy.localPorts.has(target.port) &&
			(namesLoopback(target) || isOwnAddress(policy, address)) &&
			'authentication.authorizeLocal',
		message: (subject, rule) =>
			`${where(subject)} is Harper's own port, which takes a local request for a super user's (${rule}), so only a super user's run can reach it`,
	},
	{
		reason: 'proxy_address',
		stage: 'address',
		test: ({ policy, request, address, proxyAddresses }) =>
			isProxyItself(policy, request.target, address, proxyAddresses) && 'proxy',
		message: (subject) => `${where(subject)} is the proxy itself, which is never reachable`,
	},
	{
		reason: 'unsafe_port',
		stage: 'url',
		test: ({ policy, request: { target } }) =>
			BAD_PORTS.has(target.port) && policy.allow?.match(target.host, target.port)?.port !== target.port && 'built-in',
		message: (subject) =>
			`${where(subject)} is on a port of another protocol, which only an entry of ${setting(subject, 'allow')} that names the port admits`,
	},
	{
		reason: 'denied',
		stage: 'address',
		test: ({ policy: { deny }, request: { target }, address }) =>
			address ? deny.matchAddress(address, target.port) : deny.matchName(target.host, target.port),
		message: (subject) =>
			`${where(subject)}${subject.resolved ? ` resolves to a ${kind(subject)} that` : ''} is in ${setting(subject, 'deny')}`,
	},
	{
		reason: 'method',
		stage: 'url',
		test: ({ policy, request }) => policy.methods && !policy.methods.has(request.method) && 'methods',
		message: (subject) =>
			`${what(subject)} is not in ${setting(subject, 'methods')} (${[...subject.policy.methods!].join(', ')})`,
	},
	{
		reason: 'method',
		stage: 'url',
		test: ({ policy: { methods, approve }, request }) =>
			(methods || approve.size > 0) && headerAmong(request, METHOD_OVERRIDE) && (methods ? 'methods' : 'approve'),
		message: (subject, rule) =>
			`the ${headerAmong(subject.request, METHOD_OVERRIDE)} header to ${where(subject)} would override the method, which ${setting(subject, rule)} governs`,
	},
	{
		reason: 'method',
		stage: 'url',
		test: ({ request, task }) => task && (!isSafeMethod(request.method) || overridesMethod(request)) && 'browse',
		message: (subject) => `${where(subject)} can only be read from here: use GET or HEAD, and override no method`,
	},
	{
		reason: 'not_allowed',
		stage: 'url',
		waive: 'without credentials',
		test: ({ policy: { allow }, request: { target } }) => allow && !allow.match(target.host, target.port) && 'allow',
		message: (subject) => `${where(subject)} is not in ${setting(subject, 'allow')}`,
	},
	{
		reason: 'no_matching_rule',
		stage: 'url',
		waive: 'without credentials',
		test: ({ policy, request }) => !policy.rules.admit(request) && 'rules',
		message: (subject) =>
			`${what(subject)} matches none of ${setting(subject, 'rules')}: ${subject.policy.rules.whyNot(subject.request)}`,
	},
	{
		reason: 'private_address',
		stage: 'address',
		test: (subject) => subject.policy.publicOnly && isPrivate(subject) && !isExcepted(subject) && 'publicOnly',
		message: (subject) =>
			`${where(subject)} ${subject.resolved ? 'resolves to' : 'is'} a ${kind(subject)}, and ${setting(subject, 'publicOnly')} admits only public ones`,
	},
	{
		reason: 'private_address',
		stage: 'address',
		test(subject) {
			const {
				policy,
				request: { target },
				reach,
			} = subject;
			const isListed = (): boolean => Boolean(policy.allow?.match(target.host, target.port)) || isExcepted(subject);
			return isPrivate(subject) && (reach === 'public' || (reach === 'listed' && !isListed())) && 'built-in';
		},
		message: (subject) =>
			`${where(subject)} ${subject.resolved ? 'resolves to' : 'is'} a ${kind(subject)}, and ` +
			(subject.reach === 'public'
				? 'a task that began at a public address reaches only public ones'
				: `a URL from a row reaches one only if ${setting(subject, 'allow')} or allowPrivate names it`),
	},
	{
		reason: 'insecure_credential',
		stage: 'address',
		test({ policy, request: { target }, address }) {
			const exposed = !target.secure && credentialsFor(policy.credentials, target).find((one) => !one.insecureHttp);
			if (!exposed) return false;
			const via = proxyFor(policy, target)?.server?.target;
			const staysHere = (address ? isLoopback(address) : namesLoopback(target)) && (!via || namesLoopback(via));
			return !staysHere && exposed.rule.entry;
		},
		message: (subject) => `${where(subject)} is signed in, and its credential is not sent over plain http; use https`,
	},
	{
		// A range could slice an echoed secret into pieces too small to recognise.
		reason: 'range',
		stage: 'url',
		test: ({ policy, request }) =>
			headerAmong(request, RANGE) && credentialsFor(policy.credentials, request.target)[0]?.rule.entry,
		message: (subject) => `${where(subject)} is signed in, so it takes no Range header; page with offset`,
	},
	{
		reason: 'session_budget',
		stage: 'url',
		test: ({ policy, earlierCalls = 0 }) => earlierCalls >= policy.maxSessionCalls && 'maxSessionCalls',
		message: (subject, rule) =>
			`this conversation has made its ${subject.policy.maxSessionCalls} calls (${setting(subject, rule)}); waiting does not help, so go on with what you have`,
	},
	{
		reason: 'session_budget',
		stage: 'url',
		test: ({ task }) => task && task.calls >= task.maxCalls && 'browse.maxCalls',
		message: (subject, rule) =>
			`this conversation has made its ${subject.task!.maxCalls} calls (${setting(subject, rule)}); answer with what you have`,
	},
	{
		reason: 'host_budget',
		stage: 'url',
		temporary: true,
		test: ({ hostWaitMs }) => Boolean(hostWaitMs) && 'maxHostCallsPerMinute',
		message: (subject, rule) =>
			`${subject.request.target.host} is at the limit of ${subject.policy.maxHostCallsPerMinute} requests a minute (${setting(subject, rule)}); waiting helps, so try again in ${Math.ceil(subject.hostWaitMs! / 1000)} seconds`,
	},
	{
		reason: 'confidential_data',
		stage: 'url',
		waive: 'as the guard decides',
		asks: isHeld,
		beforeLookup: true,
		holdsRedirect: () => true,
		test: ({ decision }) => decision.objections.includes('dataGuard') && 'dataGuard',
		message: (subject) =>
			`${what(subject)} could carry confidential data that was read before it (${setting(subject, 'dataGuard')})${unapproved(subject)}. ${guardAdvice(subject)}`,
	},
	{
		reason: 'untrusted_input',
		stage: 'url',
		waive: 'as the guard decides',
		asks: isHeld,
		holdsRedirect: () => true,
		test: ({ decision }) => decision.objections.includes('untrustedInput') && 'untrustedInput',
		message: (subject) =>
			`${what(subject)} could change something on the orders of text that was read before it (${setting(subject, 'dataGuard')})${unapproved(subject)}. ` +
			`An entry of ${setting(subject, 'rules')} that names the method frees it`,
	},
	{
		reason: 'approval_required',
		stage: 'url',
		asks: () => true,
		holdsRedirect: () => true,
		test: (subject) =>
			subject.policy.rules.await(subject.request, approvedFor('rules', subject.request, subject)) && 'rules',
		message: (subject, rule) =>
			`${what(subject)} needs an operator's approval (${setting(subject, rule)}), and has none`,
	},
	{
		reason: 'approval_required',
		stage: 'url',
		asks: () => true,
		holdsRedirect: ({ approval }) => approval !== undefined,
		test: (subject) =>
			subject.policy.approve.has(subject.request.method) &&
			!approvedFor('approve', subject.request, subject) &&
			'approve',
		message: (subject, rule) =>
			`${what(subject)} needs an operator's approval (${setting(subject, rule)}), and has none`,
	},
];
