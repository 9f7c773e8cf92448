import { maskConfig } from '../../utility/policy/credentials.ts';
import { messageOf } from '../../utility/values.ts';
import { operationGlobs } from '../config/otherBlocks.ts';
import { modelSettings } from '../model/settings.ts';
import { policySummary } from '../config/policyReport.ts';
import { describeProblem, type Problem } from '../config/problems.ts';
import { effectivePolicy, type EffectiveSetting } from './effectivePolicy.ts';
import { BAD_USAGE, FAILED, FINE, type ExitCode } from './exit.ts';
import { loadConfig, type LoadedConfig } from './loadConfig.ts';
import { stderr, stdout, warn, type Span } from './output.ts';
import { alignColumns } from './table.ts';
import type { Verdict } from './verdict.ts';

export interface CheckOptions {
	config?: string;
	method?: string;
	resolve: boolean;
	json?: boolean;
}

/** A list takes a line for each entry. */
function settingRows({ key, value, source, line }: EffectiveSetting): Span[][] {
	const entries: unknown[] = Array.isArray(value) ? value : [value ?? 'any host'];
	const texts = entries.map((entry) => (typeof entry === 'string' ? entry : JSON.stringify(entry)));
	const [first, ...rest] = /\.(?:methods|approve)$/.test(key) ? [texts.join(' ')] : texts;
	const from = line === undefined ? source : `${source}, line ${line}`;
	return [[`agent.${key}`, first || 'none', ['dim', from]], ...rest.map((text) => ['', text])];
}

function printPolicy(loaded: LoadedConfig): void {
	stdout.line(['bold', 'config:'], ` ${loaded.file?.path ?? 'no file, only variables'}`);
	stdout.line(['bold', 'http_fetch:'], ` ${policySummary(loaded.config.httpFetch)}`);
	stdout.line(['bold', 'operations ports, never reachable:'], ` ${loaded.operationsPorts.join(', ') || 'none'}`);
	stdout.line();
	for (const line of alignColumns(effectivePolicy(loaded).flatMap(settingRows))) stdout.line(...line);
}

function verdictWord({ allowed, reason }: Verdict): Span {
	if (allowed) return ['green', 'allowed'];
	if (reason === 'approval_required') return ['yellow', 'needs approval'];
	return ['red', reason === 'url_unresolvable' || reason === 'fetch_timeout' ? 'failed' : 'refused'];
}

function printVerdict(verdict: Verdict): void {
	const { url, method, allowed, reason, rule, addresses, unresolved, message } = verdict;
	const details = {
		reason,
		rule: rule ?? (allowed ? 'none refuses it' : undefined),
		addresses: unresolved ? 'not looked up, so the rules on addresses may still refuse it' : addresses?.join(', '),
		message,
	};
	stdout.line();
	stdout.line(verdictWord(verdict), `: ${method} ${url}`);
	for (const [name, text] of Object.entries(details)) if (text) stdout.line(['dim', `  ${name}:`], ` ${text}`);
}

/** Only warnings, because this shell may lack the model's key where Harper's does not. */
function neighbourWarnings({ file, config }: LoadedConfig): Problem[] {
	const inputs = { root: file?.root ?? {}, variables: process.env };
	const readers = [
		() => inputs.root.models && modelSettings(inputs, config.settings.model),
		() => operationGlobs(inputs),
	];
	return readers.flatMap((read) => {
		try {
			read();
			return [];
		} catch (error) {
			return { message: messageOf(error) };
		}
	});
}

function problemJson({ message, source, line }: Problem): Problem {
	return { message, source, line };
}

export async function check(urls: string[], options: CheckOptions): Promise<ExitCode> {
	const loaded = loadConfig(options.config, process.env);
	const { errors } = loaded;
	const warnings = [...loaded.warnings, ...neighbourWarnings(loaded)];
	const verdicts = urls.length > 0 ? await (await import('./verdict.ts')).judgeUrls(loaded, urls, options) : [];

	if (options.json) {
		stdout.json({
			file: loaded.file?.path ?? null,
			httpFetch: maskConfig(loaded.config.httpFetch),
			settings: effectivePolicy(loaded),
			operationsPorts: loaded.operationsPorts,
			errors: errors.map(problemJson),
			warnings: warnings.map(problemJson),
			urls: verdicts,
		});
	} else {
		printPolicy(loaded);
		verdicts.forEach(printVerdict);
		if (errors.length + warnings.length > 0) stdout.line();
		warnings.map(describeProblem).forEach(warn);
		for (const error of errors) stderr.line(['red', 'error:'], ` ${describeProblem(error)}`);
	}
	if (errors.length > 0) return BAD_USAGE;
	return verdicts.every(({ allowed }) => allowed) ? FINE : FAILED;
}
