import { messageOf } from '../../utility/values.ts';
import type { Inputs } from '../config/otherBlocks.ts';
import type { AgentConfig } from '../config/agentConfig.ts';
import type { Log } from '../host.ts';
import { createModel, type Model } from './client.ts';
import { modelSettings } from './settings.ts';

/** One client for each name, since a client holds its connections. */
export function modelsOf(inputs: Inputs, _config: AgentConfig): (name: string) => Model {
	const models = new Map<string, Model>();
	return (name) => {
		const model = models.get(name) ?? createModel(modelSettings(inputs, name));
		models.set(name, model);
		return model;
	};
}

export function announceModel(log: Log, inputs: Inputs, { settings }: AgentConfig): void {
	try {
		const { model, baseUrl } = modelSettings(inputs, settings.model);
		log.notify(`What the agent reads goes to the model ${model} at ${baseUrl.origin}, whatever the policy`);
	} catch (error) {
		log.warn(`prompts will fail: ${messageOf(error)}`);
	}
}
