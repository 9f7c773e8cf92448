import { messageOf } from '../../utility/values.ts';
import type { Inputs } from '../config/otherBlocks.ts';
import { isBroken, type AgentConfig } from '../config/agentConfig.ts';
import type { Log } from '../host.ts';
import { createModel, type Model } from './client.ts';
import { modelSettings } from './settings.ts';

const BROKEN_PROXY = 'agent.modelProxy is malformed, so no model is called; correct it and restart Harper';

/** One client for each name, since a client holds its connections. */
export function modelsOf(inputs: Inputs, config: AgentConfig): (name: string) => Model {
	const models = new Map<string, Model>();
	const route = { proxy: config.settings.modelProxy, variables: inputs.variables };
	return (name) => {
		if (isBroken(config, 'modelProxy')) throw new Error(BROKEN_PROXY);
		const model = models.get(name) ?? createModel({ ...modelSettings(inputs, name), ...route });
		models.set(name, model);
		return model;
	};
}

export function announceModel(log: Log, inputs: Inputs, config: AgentConfig): void {
	try {
		if (isBroken(config, 'modelProxy')) throw new Error(BROKEN_PROXY);
		const { model, baseUrl, warnings } = modelSettings(inputs, config.settings.model);
		for (const warning of warnings) log.warn(warning);
		log.notify(`What the agent reads goes to the model ${model} at ${baseUrl.origin}, whatever the policy`);
	} catch (error) {
		log.warn(`prompts will fail: ${messageOf(error)}`);
	}
}
