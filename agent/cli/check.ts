import { maskConfig } from '../../utility/gate/secrets/masking.ts';
import { messageOf, valueAt } from '../../utility/values.ts';
import { operationGlobs } from '../config/otherBlocks.ts';
import type { ModelCheck } from '../model/tryModel.ts';
import { fallbacksOf } from '../model/entries.ts';
import { defaultsSummary, policyNotes, policySummary } from '../config/policyReport.ts';
import { describeProblem, type Problem } from '../config/problems.ts';
import { effectivePolicy, type EffectiveSetting } from './effectivePolicy.ts';
import { BAD_USAGE, FAILED, FINE, UsageError, type ExitCode } from './exit.ts';
import { loadConfig, type LoadedConfig } from './loadConfig.ts';
import type { Output, Span } from './output.ts';
import type { Shell } from './shell.ts';
import { alignColumns } from './table.ts';
import { judgeUrls, lacksSecret, printVerdict, type VerdictOptions } from './verdict.ts';

export interface CheckOptions extends VerdictOptions {
	config?: string;
	model?: string | true;
	json?: boolean;
}

/** A list takes a line for each entry. */
function settingRows({ key, value, source, line }: EffectiveSetting): Span[][] {
	const entries: unknown[] = Array.isArray(value)
		? value
		: [value ?? (key === 'httpFetch.allow' ? 'any host' : 'none')];
	const texts = entries.map((entry) => (typeof entry === 'string' ? entry : JSON.stringify(entry)));
	const [first, ...rest] = /\.(?:methods|approve)$/.test(key) ? [texts.join(' ')] : texts;
	const from = line === undefined ? source : `${source}, line ${line}`;
	return [[`agent.${key}`, first || 'none', ['dim', from]], ...rest.map((text) => ['', text])];
}

function printPolicy(stdout: Output, loaded: LoadedConfig): void {
	stdout.line(['bold', 'config:'], ` ${loaded.file?.path ?? 'no file, only variables'}`);
	const { httpFetch } = loaded.config;
	const summary = ` ${policySummary(httpFetch)}${defaultsSummary(httpFetch)}`;
	stdout.line(['bold', 'http_fetch:'], valueAt(httpFetch, ['reportOnly']) ? ['red', summary] : summary);
	stdout.line(['bold', 'operations ports, never reachable:'], ` ${loaded.operationsPorts.join(', ') || 'none'}`);
	stdout.line();
	for (const line of alignColumns(effectivePolicy(loaded).flatMap(settingRows))) stdout.line(...line);
	for (const note of policyNotes(httpFetch)) stdout.line(['bold', 'note:'], ` ${note}`);
}

/** Only warnings, because this shell may lack the model's key where Harper's does not. */
function otherBlockWarnings({ file, config }: LoadedConfig, { variables }: Shell): Problem[] {
	const inputs = { root: file?.root ?? {}, variables };
	const readers = [
		() => (inputs.root.models || config.block.models ? fallbacksOf(inputs, config, config.settings.model).faults : []),
		() => (operationGlobs(inputs), []),
		...[...config.jobs.values()].map(
			(job) => () => ('model' in job && job.model ? fallbacksOf(inputs, config, job.model).faults : [])
		),
	];
	return readers.flatMap((read) => {
		try {
			return read().map((message) => ({ message }));
		} catch (error) {
			return { message: messageOf(error) };
		}
	});
}

async function askModel(
	{ file, config }: LoadedConfig,
	{ variables }: Shell,
	name: string | true
): Promise<ModelCheck> {
	if (name !== true && name.includes('://'))
		throw new UsageError('--model takes the name of a model; put URLs before it');
	const { tryModel } = await import('../model/tryModel.ts');
	return tryModel({ root: file?.root ?? {}, variables }, config, name === true ? undefined : name);
}

function printModel(stdout: Output, { ok, message, advice, notes }: ModelCheck): void {
	stdout.line();
	stdout.line(ok ? ['green', 'model works'] : ['red', 'model failed'], `: ${message}`);
	for (const text of advice ? [advice, ...notes] : notes) stdout.line(`  ${text}`);
}

function problemJson({ message, source, line }: Problem): Problem {
	return { message, source, line };
}

export async function check(shell: Shell, options: CheckOptions, urls: string[]): Promise<ExitCode> {
	const { stdout, stderr, variables } = shell;
	const loaded = loadConfig(options.config, variables, { secretsOptional: urls.length > 0 });
	const { errors } = loaded;
	const warnings = [...loaded.warnings, ...otherBlockWarnings(loaded, shell)];
	const verdicts = urls.length > 0 ? await judgeUrls(loaded, variables, urls, options) : [];
	const model = options.model === undefined ? undefined : await askModel(loaded, shell, options.model);

	if (options.json) {
		stdout.json({
			file: loaded.file?.path ?? null,
			httpFetch: maskConfig(loaded.config.httpFetch),
			settings: effectivePolicy(loaded),
			operationsPorts: loaded.operationsPorts,
			errors: errors.map(problemJson),
			warnings: warnings.map(problemJson),
			notes: policyNotes(loaded.config.httpFetch),
			urls: verdicts,
			model,
		});
	} else {
		printPolicy(stdout, loaded);
		for (const verdict of verdicts) printVerdict(stdout, verdict);
		if (model) printModel(stdout, model);
		if (errors.length + warnings.length > 0) stdout.line();
		for (const warning of warnings) stderr.warn(describeProblem(warning));
		for (const error of errors) stderr.error(describeProblem(error));
	}
	if (errors.length > 0 || verdicts.some(lacksSecret)) return BAD_USAGE;
	return verdicts.every(({ allowed }) => allowed) && model?.ok !== false ? FINE : FAILED;
}
