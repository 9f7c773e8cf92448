import { networkInterfaces } from 'node:os';
import type { HttpFetchConfig } from '../config/options.ts';
import { compilePolicy, type Policy, type PolicyContext } from '../policy/policy.ts';
import { Scrubber } from '../secrets/scrubber.ts';
import { checkedAddresses } from './checkedAddresses.ts';
import { dial, type Dial } from '../net/dial.ts';
import { systemLookup, type Lookup, type Resolve } from '../net/lookup.ts';
import { Transport } from '../net/transport.ts';

/** A policy and the connections opened under it. Every front end fetches through one. */
export interface Engine {
	policy: Policy;
	lookup: Lookup;
	transport: Transport;
	/** Present when the policy has credentials. */
	scrubber: Scrubber | undefined;
}

export interface EngineOptions extends PolicyContext {
	resolve?: Resolve;
	dial?: Dial;
}

function ownAddresses(): string[] {
	return Object.values(networkInterfaces()).flatMap((entries = []) => entries.map(({ address }) => address));
}

/** `config` must have been resolved. */
export function createEngine(config: HttpFetchConfig, options: EngineOptions = {}): Engine {
	const policy = compilePolicy(config, { ownAddresses, ...options });
	const { resolve } = options;
	const lookup: Lookup = resolve ? (hostname) => resolve(hostname) : systemLookup;
	const secrets = policy.credentials.flatMap((credential) => credential.secrets);
	return {
		policy,
		lookup,
		transport: new Transport(
			(target, wanted) => checkedAddresses({ policy, lookup }, target, wanted),
			options.dial ?? dial
		),
		scrubber: secrets.length > 0 ? new Scrubber(secrets) : undefined,
	};
}
