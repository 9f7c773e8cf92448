import type { RuleOptions } from '../../config/options.ts';
import { listSome } from '../../text.ts';
import { formsOf } from './addresses.ts';
import { HostRules, parseEntryAt, parseHostRule, type HostRule } from './hostRules.ts';
import { overrideIn } from './overrides.ts';
import { isAmbiguous, parsePathPattern, possiblyMatches, surelyMatches, type PathPattern } from './pathPatterns.ts';
import type { Target } from './target.ts';
import type { HopRequest } from './verdict.ts';

export interface PathRule extends HostRule {
	written: RuleOptions;
	paths: readonly PathPattern[] | undefined;
}

const MAX_DESCRIBED = 10;

/** A rule without its host, as a model reads it. */
export function describeRule({ written: { methods, paths, approve } }: PathRule): string {
	const path = paths ? listSome(paths, MAX_DESCRIBED) : 'any path';
	return `${methods?.join(' or ') ?? 'any method'} on ${path}${approve ? ' after approval' : ''}`;
}

/** `agent.httpFetch.rules`. A request falls under the rules of every entry that matches its host. */
export class PathRules {
	readonly all: readonly PathRule[];
	readonly #hosts: HostRules<PathRule>;

	constructor(rules: readonly RuleOptions[]) {
		this.all = rules.map((written, index) => ({
			...parseEntryAt(['rules', index, 'host'], written.host, parseHostRule),
			written,
			paths: written.paths?.map((path, at) => parseEntryAt(['rules', index, 'paths', at], path, parsePathPattern)),
		}));
		this.#hosts = new HostRules(this.all);
	}

	/** True for a host that has no rules. */
	admit(request: HopRequest): boolean {
		return this.at(request.target).length === 0 || this.admitting(request).length > 0;
	}

	/** Whether the operator wrote down that this method may be used here. */
	nameMethodOf(request: HopRequest): boolean {
		return this.admitting(request).some(({ written }) => written.methods);
	}

	admitting(request: HopRequest): PathRule[] {
		if (overrideIn(request)) return [];
		const matches = surelyMatches(request.url.pathname);
		return this.at(request.target).filter(
			({ written, paths }) => (written.methods?.includes(request.method) ?? true) && (paths?.some(matches) ?? true)
		);
	}

	/** For a request that is not admitted. It holds nothing of the path, since it goes into the fetch log. */
	whyNot(request: HopRequest): string {
		const override = overrideIn(request);
		if (override) return `${override} could make the server read another method or URL`;
		const admitted = `the host admits only ${listSome(this.at(request.target).map(describeRule), MAX_DESCRIBED, '; ')}`;
		return isAmbiguous(request.url.pathname) ? `servers disagree on what its path means, and ${admitted}` : admitted;
	}

	/** Whether a rule makes the request wait. An approval covers the rules that the approved request fell under. */
	await(request: HopRequest, approved: HopRequest | undefined): boolean {
		const waiting = this.#approveRulesFor(request);
		if (waiting.length === 0) return false;
		const covered = approved ? this.#approveRulesFor(approved) : [];
		return waiting.some((rule) => !covered.includes(rule));
	}

	#approveRulesFor(request: HopRequest): PathRule[] {
		const rules = this.at(request.target).filter(({ written }) => written.approve);
		const { method, url } = request;
		// Such a request gets this far under `reportOnly`, or by a rule without paths, and may be any request at all.
		if (rules.length === 0 || overrideIn(request)) return rules;
		const [anywhere, matches] = [isAmbiguous(url.pathname) && !this.#spells(request), possiblyMatches(url.pathname)];
		return rules.filter(({ written: { methods }, paths }) => {
			// Most servers answer HEAD by running GET.
			const named = !methods || methods.includes(method) || (method === 'HEAD' && methods.includes('GET'));
			return named && (anywhere || (paths?.some(matches) ?? true));
		});
	}

	/** Whether a pattern spells out what is ambiguous in the path. */
	#spells(request: HopRequest): boolean {
		const matches = surelyMatches(request.url.pathname);
		return this.at(request.target).some(({ paths }) => paths?.some(matches));
	}

	at({ host, port, address }: Target): PathRule[] {
		if (this.all.length === 0) return [];
		if (!address) return this.#hosts.matchAll(host, port);
		return formsOf(address).flatMap((spelling) => this.#hosts.matchAll(spelling, port));
	}
}
