import { parseArgs } from 'node:util';
import { oneLine } from '../utility/text.ts';
import { messageOf, valueAt } from '../utility/values.ts';
import { showGuard } from './guard.ts';
import { CHECKOUT, ScratchHarper, waitFor } from './scratchHarper.ts';
import { serveSmallJob, showSmallJob } from './smallJob.ts';
import { serveStandInModel } from './standInModel.ts';
import { TERMS_NOTICE, termsAccepted } from './terms.ts';
import { serveThreeCalls, type ThreeCalls } from './threeCalls.ts';

const LABELS = ['An allowed host', 'A host that is not listed', 'An allowed host that redirects to the other'];

/** Variables that Harper reads, such as ROOTPATH, stay out, so that the scratch instance cannot touch a real one. */
function variablesForPlugin(): NodeJS.ProcessEnv {
	const ours = /^(?:AGENT|OPENAI_|NODE_EXTRA_CA_CERTS$|https?_proxy$)/i;
	const credentials = process.env.AGENT_HTTPFETCH_CREDENTIALS ?? '';
	const entries = Object.entries(process.env);
	return Object.fromEntries(entries.filter(([name]) => ours.test(name) || credentials.includes(`\${${name}}`)));
}

function modelsBlock({ OPENAI_MODEL, OPENAI_BASE_URL, OPENAI_API_KEY } = process.env): object | undefined {
	if (!OPENAI_MODEL) return undefined;
	const [baseUrl, apiKey] = [OPENAI_BASE_URL || undefined, OPENAI_API_KEY ? '${OPENAI_API_KEY}' : undefined];
	return { generative: { default: { backend: 'openai', model: OPENAI_MODEL, baseUrl, apiKey } } };
}

async function boot(
	harper: ScratchHarper,
	settings: object,
	models?: object,
	variables?: NodeJS.ProcessEnv
): Promise<void> {
	await harper.stop();
	harper.configure({ agent: { package: `file:${CHECKOUT}`, enabled: true, ...settings }, models });
	await harper.start(variables);
	await waitFor('the boot line', () => /Agent initialized|the agent did not start/.test(harper.log));
	for (const [, line] of harper.log.matchAll(/\[agent\]: (.*)/g)) console.log(line);
}

async function showCalls(harper: ScratchHarper, { urls, refused }: ThreeCalls): Promise<void> {
	for (const [index, url] of urls.entries()) {
		const { status, body } = await harper.operate({ operation: 'agent_http_fetch', url });
		const said = valueAt(body, [status === 200 ? 'body' : 'error']);
		console.log(`\n${LABELS[index]}: ${url}\n  ${status} ${oneLine(String(said).trim())}`);
	}
	console.log(`\nHits on the server that is not listed: ${refused.requests}`);
}

function showHowToPrompt({ url, username, password, configPath }: ScratchHarper, { urls }: ThreeCalls): void {
	const message = `Read ${urls[0]} and tell me what it says`;
	const request = JSON.stringify({ operation: 'agent_prompt', message });
	if (!modelsBlock()) {
		console.log(
			'\nPrompts need a model: set OPENAI_MODEL, and OPENAI_BASE_URL and OPENAI_API_KEY as its server needs.'
		);
	}
	console.log(`
Harper runs until Ctrl-C, and is then removed.

The console is at ${url}/agent/
  Username: ${username}
  Password: ${password}

To prompt the agent from a terminal, in this folder:
  node dist/agent/cli/main.js ask --config ${configPath} '${message}'
or:
  curl -u ${username}:${password} -H 'content-type: application/json' ${url} -d '${request}'`);
}

async function main(): Promise<void> {
	const { values } = parseArgs({ options: { once: { type: 'boolean' } } });
	if (!termsAccepted()) throw new Error(TERMS_NOTICE);
	let stopping = false;
	const stopped = new Promise((resolve) => {
		for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve((stopping = true)));
	});
	const [calls, model, job] = [await serveThreeCalls(), await serveStandInModel(), await serveSmallJob()];
	const { jobs } = job;
	const harper = new ScratchHarper();
	try {
		console.log(`Installing a scratch Harper in ${harper.root}`);
		await harper.install();
		console.log('\n1. With no policy at all. A script stands in for the model.\n');
		await boot(harper, { jobs }, { generative: { default: model.entry } });
		await showGuard(harper, model);
		await showSmallJob(harper, model);

		console.log('\n2. With a list of hosts.\n');
		await boot(
			harper,
			{ console: true, jobs, httpFetch: { allow: [calls.allowed.host] } },
			modelsBlock(),
			variablesForPlugin()
		);
		await showCalls(harper, calls);
		if (values.once) return;
		showHowToPrompt(harper, calls);
		await stopped;
	} catch (error) {
		if (!stopping) throw error;
	} finally {
		await Promise.all([harper.remove(), calls.close(), model.close(), job.close()]);
	}
}

await main().catch((error) => {
	console.error(messageOf(error));
	process.exitCode = 1;
});
