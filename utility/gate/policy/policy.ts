import type { BrowseOptions, HttpFetchConfig, HttpFetchOptions } from '../../config/options.ts';
import { DEFINITIONS } from '../../config/schema.ts';
import type { Variables } from '../../config/variables.ts';
import { HTTP_FETCH } from '../../hdbTerms.ts';
import { Secrets } from '../secrets/secrets.ts';
import { compileCredentials, compileTls, type Credential, type TlsEntry } from './credentials.ts';
import { compileDataGuard, type DataGuard } from './dataGuard.ts';
import { DenyRules } from './denyRules.ts';
import { EntryError, hostRulesAt, parseHostRule, POLICY_PATH, type HostRule, type HostRules } from './hostRules.ts';
import { PathRules } from './pathRules.ts';
import { compileProxy, type Proxy } from './proxy.ts';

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
	retries: number;
	maxRedirects: number;
	strictRedirects: boolean;
	maxBytes: number;
	timeoutMs: number;
	dataGuard: DataGuard | undefined;
	browse: Required<BrowseOptions> | undefined;
	rules: PathRules;
	maxSessionCalls: number;
	maxHostCallsPerMinute: number;
	reportOnly: boolean;
	proxy: Proxy | undefined;
	tls: readonly TlsEntry[];
	/** The values of `credentials`, which no check reads. */
	secrets: Secrets;
	/** It can only grow, when the API moves while Harper runs. */
	operationsPorts: Omit<Set<number>, 'clear' | 'delete'>;
	/** Where this Harper takes a request from its own machine for a super user's. It can only grow, too. */
	localPorts: Omit<Set<number>, 'clear' | 'delete'>;
	/** This machine's addresses, besides loopback. */
	ownAddresses: () => string[];
}

export interface SecretSources {
	/** Where `${VARIABLE}` is read from. */
	variables?: Variables;
	/** A missing variable or file then fails only a request that needs it. */
	lenient?: boolean;
}

export interface PolicyContext extends SecretSources {
	toolName?: string;
	settingPrefix?: string;
	operationsPorts?: Iterable<number>;
	ownAddresses?: () => string[];
}

function parseException(entry: string): HostRule {
	const rule = parseHostRule(entry);
	if (rule.wildcard) throw new EntryError('is a wildcard');
	return rule;
}

function browseLimits(given: true | BrowseOptions): Required<BrowseOptions> {
	const defaults = DEFINITIONS.browse.properties;
	const { maxUrls = defaults.maxUrls.default, maxCalls = defaults.maxCalls.default } = given === true ? {} : given;
	return { maxUrls, maxCalls };
}

/** @throws {ConfigError} For an entry that the schema admits and that is malformed all the same. */
export function compilePolicy(config: HttpFetchConfig, context: PolicyContext = {}): Policy {
	const options: HttpFetchOptions = typeof config === 'boolean' ? {} : config;
	const defaults = DEFINITIONS.httpFetch.properties;
	const { variables = process.env, lenient } = context;
	const proxy = options.proxy && compileProxy(options.proxy, variables);
	if (proxy?.fault && !lenient) throw proxy.fault;
	const secrets = new Secrets(options.credentials ?? [], { variables, lenient, extra: proxy?.server?.secrets });
	return {
		toolName: context.toolName ?? HTTP_FETCH,
		settingPrefix: context.settingPrefix ?? 'agent.httpFetch.',
		disabled: config === false,
		allow: options.allow && hostRulesAt(['allow'], options.allow),
		deny: new DenyRules(options.deny ?? []),
		publicOnly: options.publicOnly ?? defaults.publicOnly.default,
		allowPrivate: hostRulesAt(['allowPrivate'], options.allowPrivate, POLICY_PATH, parseException),
		methods: options.methods && new Set(options.methods),
		approve: new Set(options.approve),
		credentials: compileCredentials(options.credentials ?? [], (index) => secrets.headerName(index)),
		retries: options.retries ?? defaults.retries.default,
		maxRedirects: options.maxRedirects ?? defaults.maxRedirects.default,
		strictRedirects: options.strictRedirects ?? defaults.strictRedirects.default,
		maxBytes: options.maxBytes ?? defaults.maxBytes.default,
		timeoutMs: options.timeoutMs ?? defaults.timeoutMs.default,
		dataGuard: options.dataGuard ? compileDataGuard(options.dataGuard === true ? {} : options.dataGuard) : undefined,
		browse: options.browse ? browseLimits(options.browse) : undefined,
		rules: new PathRules(options.rules ?? []),
		maxSessionCalls: options.maxSessionCalls ?? Infinity,
		maxHostCallsPerMinute: options.maxHostCallsPerMinute ?? Infinity,
		reportOnly: options.reportOnly ?? defaults.reportOnly.default,
		proxy,
		tls: compileTls(options.tls ?? [], variables, lenient),
		secrets,
		operationsPorts: new Set(Array.from(context.operationsPorts ?? [], Number)),
		localPorts: new Set(),
		ownAddresses: context.ownAddresses ?? (() => []),
	};
}
