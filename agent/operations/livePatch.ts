import { showValue } from '../../utility/config/configError.ts';
import { keysOf, schemaError } from '../../utility/config/schema.ts';
import { looseName, spellingAdvice } from '../../utility/config/spelling.ts';
import { OperationError } from '../host.ts';
import { LIVE_KEYS, type AgentSettings } from '../config/settings.ts';

function refusal(key: string, value: unknown): string | undefined {
	if (LIVE_KEYS.some((live) => live === key)) return schemaError('agent', ['agent', key], value)?.message;
	if (keysOf('agent').includes(key)) return `agent.${key} is fixed at startup; use set_configuration and restart`;
	return `${showValue(key)} is not a setting that can change while Harper runs; ${spellingAdvice(key, LIVE_KEYS)}`;
}

/** Validates the whole of a `set_agent_config` request, so that a refusal changes nothing. */
export function livePatch(fields: Record<string, unknown>): Partial<AgentSettings> {
	const entries = Object.entries(fields);
	const atPolicy = entries.some(([key]) => looseName(key).includes('httpfetch'));
	const message = atPolicy ? refusal('httpFetch', undefined) : entries.map((entry) => refusal(...entry)).find(Boolean);
	if (message) throw new OperationError(400, message);
	return fields;
}
