import { HTTP_FETCH } from '../hdbTerms.ts';
import { compileCredentials, type Credential } from './credentials.ts';
import { DenyRules } from './denyRules.ts';
import { HostRules, parseHostRule } from './hostRules.ts';
import type { HttpFetchConfig, HttpFetchOptions } from '../config/options.ts';
import { DEFINITIONS } from '../config/schema.ts';

/** A resolved config, parsed once into the form that decisions read. */
export interface Policy {
	/** Who is refused, in messages. */
	toolName: string;
	/** What comes before a key's name in messages. */
	settingPrefix: string;
	disabled: boolean;
	allow: HostRules | undefined;
	deny: DenyRules;
	publicOnly: boolean;
	allowPrivate: HostRules;
	methods: ReadonlySet<string> | undefined;
	approve: ReadonlySet<string>;
	credentials: readonly Credential[];
	maxRedirects: number;
	strictRedirects: boolean;
	maxBytes: number;
	timeoutMs: number;
	/** It can only grow, when the API moves while Harper runs. */
	operationsPorts: Omit<Set<number>, 'clear' | 'delete'>;
	/** This machine's addresses, besides loopback. */
	ownAddresses: () => string[];
}

export interface PolicyContext {
	toolName?: string;
	settingPrefix?: string;
	operationsPorts?: Iterable<number>;
	ownAddresses?: () => string[];
}

export function compilePolicy(config: HttpFetchConfig, context: PolicyContext = {}): Policy {
	const options: HttpFetchOptions = typeof config === 'boolean' ? {} : config;
	const defaults = DEFINITIONS.httpFetch.properties;
	return {
		toolName: context.toolName ?? HTTP_FETCH,
		settingPrefix: context.settingPrefix ?? 'agent.httpFetch.',
		disabled: config === false,
		allow: options.allow && new HostRules(options.allow.map(parseHostRule)),
		deny: new DenyRules(options.deny ?? []),
		publicOnly: options.publicOnly ?? defaults.publicOnly.default,
		allowPrivate: new HostRules((options.allowPrivate ?? []).map(parseHostRule)),
		methods: options.methods && new Set(options.methods),
		approve: new Set(options.approve),
		credentials: compileCredentials(options.credentials ?? []),
		maxRedirects: options.maxRedirects ?? defaults.maxRedirects.default,
		strictRedirects: options.strictRedirects ?? defaults.strictRedirects.default,
		maxBytes: options.maxBytes ?? defaults.maxBytes.default,
		timeoutMs: options.timeoutMs ?? defaults.timeoutMs.default,
		operationsPorts: new Set(Array.from(context.operationsPorts ?? [], Number)),
		ownAddresses: context.ownAddresses ?? (() => []),
	};
}
