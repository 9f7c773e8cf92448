import { messageOf } from '../../utility/values.ts';
import type { Inputs } from '../config/otherBlocks.ts';
import type { AgentConfig } from '../config/agentConfig.ts';
import type { Log } from '../host.ts';
import { createModel, type Model } from './client.ts';
import { fallbacksOf, settingsOf } from './entries.ts';
import { withFallback, type NamedModel } from './fallback.ts';

/** One entry's client, without its fallback. */
export function clientOf(inputs: Inputs, config: AgentConfig, name: string): Model {
	const route = { proxy: config.settings.modelProxy, variables: inputs.variables };
	return createModel({ ...settingsOf(inputs, config, name), ...route });
}

function memoized<Value>(make: (name: string) => Value): (name: string) => Value {
	const made = new Map<string, Value>();
	return (name) => made.get(name) ?? made.set(name, make(name)).get(name)!;
}

/** One client for each name, since a client holds its connections. Asking for a malformed entry throws a `ModelError`. */
export function modelsOf(inputs: Inputs, config: AgentConfig): (name: string) => Model {
	const entryOf = memoized((name): NamedModel => ({ name, model: clientOf(inputs, config, name) }));
	return memoized((name) => {
		const fallbacks = fallbacksOf(inputs, config, name).names.map(entryOf);
		return fallbacks.length > 0 ? withFallback([entryOf(name), ...fallbacks]) : entryOf(name).model;
	});
}

export function announceModel(log: Log, inputs: Inputs, config: AgentConfig): void {
	try {
		const { names, faults } = fallbacksOf(inputs, config, config.settings.model);
		for (const fault of faults) log.warn(fault);
		const entries = [config.settings.model, ...names].map((name) => settingsOf(inputs, config, name));
		const places = entries.map(({ model, baseUrl }) => `the model ${model} at ${baseUrl.origin}`);
		const unpriced = entries.find(({ pricing }) => !pricing);
		if (unpriced && config.settings.maxCostUsd !== undefined) {
			log.warn(`prompts will fail: agent.maxCostUsd is set, and ${unpriced.entry} has no pricing`);
		}
		log.notify(`What the agent reads goes to ${places.join(', or as a fallback to ')}, whatever the policy`);
	} catch (error) {
		log.warn(`prompts will fail: ${messageOf(error)}`);
	}
}
