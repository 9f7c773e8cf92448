import { chmodSync, cpSync, rmSync } from 'node:fs';
import { CHECKOUT, ScratchHarper, waitFor } from '../../examples/scratchHarper.ts';
import { termsAccepted } from '../../examples/terms.ts';
import { agentClient } from '../../unitTests/agent/support/agentClient.js';
import { startScriptedModel } from '../../unitTests/agent/support/scriptedModel.js';

/** Skipped until HarperDB's terms are accepted. */
export function describeWithTerms(title, define) {
	(termsAccepted() ? describe : describe.skip)(title, function () {
		this.timeout(90_000);
		define();
	});
}

let installed;
const copyOf = (harper) => `${harper.home}-as-installed`;

async function install() {
	const harper = new ScratchHarper();
	await harper.install();
	// Each worker adds to every boot. A suite that is about workers asks for more.
	harper.configure({ 'threads.count': 1 });
	cpSync(harper.home, copyOf(harper), { recursive: true });
	process.once('exit', () => rmSync(copyOf(harper), { recursive: true }));
	return harper;
}

/** A Harper as its installer left it. Installing takes as long as a boot, so a process does it once. */
async function freshHarper() {
	const harper = await (installed ??= install());
	cpSync(copyOf(harper), harper.home, { recursive: true });
	return harper;
}

/**
 * A suite with a real Harper, installed and not started. Its `world` has `harper`, the scripted `model`,
 * a `client` of the agent's operations, and `boot`.
 */
export function describeWithHarper(title, define) {
	describeWithTerms(title, () => {
		const world = {
			client: agentClient((request) => world.harper.operate(request)),

			/** Stops Harper, writes the agent block and any other `blocks`, and starts it. */
			async boot(agent = {}, { blocks, variables, flags, mode = 0o644 } = {}) {
				const { harper, model } = world;
				await harper.stop('SIGKILL');
				chmodSync(harper.configPath, 0o644);
				harper.configure({
					agent: { package: `file:${CHECKOUT}`, enabled: true, ...agent },
					models: { generative: { default: model.settings } },
					...blocks,
				});
				chmodSync(harper.configPath, mode);
				await harper.start(variables, flags);
			},

			/** Settles when every worker has been replaced. */
			async restartWorkers() {
				const workers = async () => {
					const { body } = await world.client.attempt('system_information', { attributes: ['threads'] });
					return body.threads.filter(({ name }) => name === 'http').map(({ threadId }) => threadId);
				};
				const old = await workers();
				await world.client.call('restart_service', { service: 'http_workers' });
				await waitFor('new workers', async () => {
					const now = await workers().catch(() => []);
					return now.length === old.length && !now.some((id) => old.includes(id));
				});
			},

			/** Harper writes its log a moment later. */
			logWith: (text) =>
				waitFor(`"${text}" in the log`, () => world.harper.log.includes(text) && world.harper.log, 10_000),

			bootLine: async () => /Agent initialized.*/.exec(await world.logWith('Agent initialized'))[0],
		};

		before(async () => {
			world.model = await startScriptedModel();
			world.harper = await freshHarper();
		});
		after(() => Promise.all([world.harper.remove(), world.model.close()]));
		define(world);
	});
}
