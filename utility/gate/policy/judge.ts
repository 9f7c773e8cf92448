import { parseAddress } from './addresses.ts';
import { CHECKS, type Check, type Subject } from './checks.ts';
import { credentialsFor, tlsFor } from './credentials.ts';
import type { Policy } from './policy.ts';
import { proxyFor } from './proxy.ts';
import type { Allow, Ask, HopRequest, Objection, Refuse, Situation, Verdict } from './verdict.ts';

const ADDRESS_CHECKS = CHECKS.filter(({ stage }) => stage === 'address');

function objection(check: Check, subject: Subject, rule: string): Objection {
	const message = `${subject.policy.toolName} refused by policy: ${check.message(subject, rule)}`;
	return { reason: check.reason, rule, message };
}

function askOf(asking: readonly [Check, Objection][], subject: Subject): Ask {
	return {
		outcome: 'ask',
		...asking[0]![1],
		objections: asking.map(([, each]) => each),
		mayLookUp: !asking.some(([check]) => check.beforeLookup),
		holdsRedirect: asking.some(([check]) => check.holdsRedirect?.(subject)),
	};
}

function allowOf(policy: Policy, request: HopRequest, waived: Objection | undefined, signsIn: boolean): Allow {
	const { target } = request;
	const proxy = proxyFor(policy, target);
	const tls = tlsFor(policy.tls, target);
	const proxyTls = proxy?.server && tlsFor(policy.tls, proxy.server.target);
	return {
		outcome: 'allow',
		request,
		rule: policy.allow?.match(target.host, target.port)?.entry,
		waived,
		credentials: signsIn ? credentialsFor(policy.credentials, target) : [],
		tls: signsIn ? tls?.loaded?.full : tls?.loaded?.anonymous,
		proxy,
		proxyTls: proxyTls?.loaded?.full,
		fault: proxy?.fault ?? tls?.fault ?? proxyTls?.fault,
	};
}

/** Judges a request on what is known before any lookup. A name that is allowed still has to pass `judgeAddresses`. */
export function judgeUrl(policy: Policy, request: HopRequest, situation: Situation = {}): Verdict {
	const subject = { policy, request, situation, address: request.target.address, resolved: false };
	const asking: [Check, Objection][] = [];
	let waived: Objection | undefined;
	let signsIn = true;
	for (const check of CHECKS) {
		const rule = check.test(subject);
		if (!rule) continue;
		const found = objection(check, subject, rule);
		if (check.waive && policy.reportOnly) {
			waived ??= found;
			signsIn &&= check.waive === 'wholly';
		} else if (check.asks?.(policy)) asking.push([check, found]);
		else return { outcome: 'refuse', ...found, temporary: check.temporary };
	}
	return asking.length > 0 ? askOf(asking, subject) : allowOf(policy, request, waived, signsIn);
}

/** Judges the addresses that a request would be sent to. One refused answer refuses them all. */
export function judgeAddresses(
	policy: Policy,
	request: HopRequest,
	answers: readonly string[],
	proxyAnswers: readonly string[] = []
): Refuse | undefined {
	const proxyAddresses = proxyAnswers.flatMap((answer) => parseAddress(answer) ?? []);
	const common = { policy, request, situation: {}, resolved: !request.target.address, proxyAddresses };
	const subjects = answers.map((answer) => ({ ...common, address: parseAddress(answer) }));
	for (const check of ADDRESS_CHECKS) {
		for (const [index, subject] of subjects.entries()) {
			const rule = check.test(subject);
			if (rule) return { outcome: 'refuse', ...objection(check, subject, rule), address: String(answers[index]) };
		}
	}
	return undefined;
}
