import type { Refusal } from './decision.ts';
import type { Policy } from './policy.ts';
import type { Target } from './target.ts';

function explain(policy: Policy, { host, port }: Target, method: string, refusal: Refusal): string {
	const where = `${host}:${port}`;
	const setting = (key: string): string => policy.settingPrefix + key;
	const kind = `${refusal.addressClass?.replaceAll('_', '-')} address`;
	const resolved = refusal.address !== undefined;
	const subject = resolved ? `${where} resolves to an address that` : where;

	switch (refusal.reason) {
		case 'disabled':
			return `${where} cannot be reached, because fetching is switched off`;
		case 'metadata':
			return `${subject} is blocked by metadata-host policy`;
		case 'link_local':
			return `${subject} is blocked by link-local policy`;
		case 'unspecified':
			return `${subject} is an unspecified address, which is never reachable`;
		case 'invalid':
			return `${where} resolves to something that is not an address`;
		case 'operations_port':
			return `${where} is on a port of Harper's operations API, which is never reachable`;
		case 'unsafe_port':
			return `${where} is on a port of another protocol, which only an entry of ${setting('allow')} that names the port admits`;
		case 'denied':
			return `${resolved ? `${where} resolves to a ${kind} that` : where} is in ${setting('deny')}`;
		case 'method':
			return refusal.header
				? `the ${refusal.header} header to ${where} would override the method, which ${setting(refusal.rule)} governs`
				: `${method} to ${where} is not in ${setting('methods')} (${[...(policy.methods ?? [])].join(', ')})`;
		case 'not_allowed':
			return `${where} is not in ${setting('allow')}`;
		case 'private_address':
			return `${where} ${resolved ? 'resolves to' : 'is'} a ${kind}, and ${setting('publicOnly')} admits only public ones`;
		case 'insecure_credential':
			return `${where} is signed in, and its credential is not sent over plain http; use https`;
		case 'range':
			return `${where} is signed in, so it takes no Range header; page with offset`;
		case 'approval_required':
			return `${method} to ${where} needs an operator's approval (${setting('approve')}), and has none`;
	}
}

/** What the caller hears. It gives the class of a resolved address, and never the address. */
export function refusalMessage(policy: Policy, target: Target, method: string, refusal: Refusal): string {
	return `${policy.toolName} refused by policy: ${explain(policy, target, method, refusal)}`;
}
