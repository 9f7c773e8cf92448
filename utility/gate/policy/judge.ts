import { parseAddress } from './addresses.ts';
import { CHECKS, type Check, type Subject } from './checks.ts';
import { credentialsFor, tlsFor } from './credentials.ts';
import type { HostRules } from './hostRules.ts';
import type { Policy } from './policy.ts';
import { proxyFor } from './proxy.ts';
import type { Allow, Ask, Circumstances, HopRequest, Objection, Reach, Refuse, Verdict } from './verdict.ts';

const ADDRESS_CHECKS = CHECKS.filter(({ stage }) => stage === 'address');
/** For a request that no model wrote. */
const UNGUARDED: Circumstances = { decision: { outcome: 'free', objections: [] }, reach: 'super_user', signIn: [] };

function objection(check: Check, subject: Subject, rule: string): Objection {
	const message = `${subject.policy.toolName} refused by policy: ${check.message(subject, rule)}`;
	return { reason: check.reason, rule, message };
}

function askOf(asking: readonly [Check, Objection][], subject: Subject): Ask {
	return {
		outcome: 'ask',
		...asking[0]![1],
		reach: subject.reach,
		objections: asking.map(([, each]) => each),
		mayLookUp: !asking.some(([check]) => check.beforeLookup),
		holdsRedirect: asking.some(([check]) => check.holdsRedirect?.(subject)),
	};
}

function allowOf({ policy, request, reach, signIn }: Subject, waived: Objection | undefined): Allow {
	const { target } = request;
	const holds = ({ hosts }: { hosts: HostRules }): boolean =>
		signIn && signIn.every(({ host, port }) => hosts.match(host, port));
	const proxy = proxyFor(policy, target);
	const tls = tlsFor(policy.tls, target);
	const proxyTls = proxy?.server && tlsFor(policy.tls, proxy.server.target);
	return {
		outcome: 'allow',
		request,
		reach,
		rule: policy.allow?.match(target.host, target.port)?.entry,
		waived,
		credentials: credentialsFor(policy.credentials, target).filter(holds),
		tls: tls && holds(tls) ? tls.loaded?.full : tls?.loaded?.anonymous,
		proxy,
		proxyTls: proxyTls?.loaded?.full,
		fault: proxy?.fault ?? tls?.fault ?? proxyTls?.fault,
	};
}

/** Judges a request on what is known before any lookup. A name that is allowed still has to pass `judgeAddresses`. */
export function judgeUrl(policy: Policy, request: HopRequest, circumstances = UNGUARDED): Verdict {
	const subject = { policy, request, address: request.target.address, resolved: false, ...circumstances };
	const asking: [Check, Objection][] = [];
	let waived: Objection | undefined;
	for (const check of CHECKS) {
		const rule = check.test(subject);
		if (!rule) continue;
		const found = objection(check, subject, rule);
		if (check.waive === 'without credentials' && policy.reportOnly) {
			waived ??= found;
			subject.signIn = false;
		} else if (check.waive === 'as the guard decides' && subject.decision.outcome === 'waived') waived ??= found;
		else if (check.asks?.(subject)) asking.push([check, found]);
		else return { outcome: 'refuse', ...found, temporary: check.temporary };
	}
	return asking.length > 0 ? askOf(asking, subject) : allowOf(subject, waived);
}

/** Judges the addresses that a request would be sent to. One refused answer refuses them all. */
export function judgeAddresses(
	policy: Policy,
	{ request, reach }: { request: HopRequest; reach: Reach },
	answers: readonly string[],
	proxyAnswers: readonly string[] = []
): Refuse | undefined {
	const proxyAddresses = proxyAnswers.flatMap((answer) => parseAddress(answer) ?? []);
	const common = { ...UNGUARDED, policy, request, reach, resolved: !request.target.address, proxyAddresses };
	const subjects = answers.map((answer) => ({ ...common, address: parseAddress(answer) }));
	for (const check of ADDRESS_CHECKS) {
		for (const [index, subject] of subjects.entries()) {
			const rule = check.test(subject);
			if (rule) return { outcome: 'refuse', ...objection(check, subject, rule), address: String(answers[index]) };
		}
	}
	return undefined;
}
