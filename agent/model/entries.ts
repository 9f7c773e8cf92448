import { messageOf } from '../../utility/values.ts';
import { isBroken, type AgentConfig } from '../config/agentConfig.ts';
import type { Inputs } from '../config/otherBlocks.ts';
import { ModelError } from './modelError.ts';
import { modelSettings, type ModelSettings } from './settings.ts';

/** @throws {ModelError} When the entry, or the way to it, is missing or malformed. */
export function settingsOf(inputs: Inputs, config: AgentConfig, name: string): ModelSettings {
	// Neither a direct call nor an entry of the same name under `models.generative` may stand in.
	const broken = ['modelProxy', 'models'].find((key) => isBroken(config, key));
	if (broken) {
		const message = `agent.${broken} is malformed, so no model is called; correct it and restart Harper`;
		throw new ModelError('model_misconfigured', message);
	}
	try {
		return modelSettings(inputs, name, config.block.models);
	} catch (error) {
		throw new ModelError('model_misconfigured', messageOf(error));
	}
}

/** A fallback that cannot be used is left out, so that it does not stop the entry that names it. */
export function fallbacksOf(inputs: Inputs, config: AgentConfig, name: string): { names: string[]; faults: string[] } {
	const faults: string[] = [];
	const names = [...new Set(settingsOf(inputs, config, name).fallback)].filter((other) => {
		try {
			return other !== name && settingsOf(inputs, config, other);
		} catch (error) {
			faults.push(`a fallback of the model ${name} is left out: ${messageOf(error)}`);
			return false;
		}
	});
	return { names, faults };
}
