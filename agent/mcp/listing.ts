import type { Tool, ToolAnnotations } from '@modelcontextprotocol/server';
import { isSafeMethod, METHODS, type HttpFetchOptions } from '../../utility/config/options.ts';
import type { ToolDefinition } from '../model/message.ts';

function annotations(policy: HttpFetchOptions, canAsk: boolean): ToolAnnotations {
	const { methods = METHODS, approve = [], allow, reportOnly } = policy;
	// With nobody to ask, a method that needs approval is never sent.
	const readOnly = methods.every((method) => isSafeMethod(method) || (!canAsk && approve.includes(method)));
	return {
		title: 'Fetch a URL',
		readOnlyHint: readOnly,
		destructiveHint: !readOnly,
		idempotentHint: readOnly,
		openWorldHint: !allow || reportOnly === true || allow.some((entry) => entry.startsWith('*')),
	};
}

/** The tool as `tools/list` shows it. */
export function listing(
	{ name, description, parameters }: ToolDefinition,
	policy: HttpFetchOptions,
	canAsk: boolean
): Tool {
	const { approve, rules, dataGuard } = policy;
	const canWait = approve?.length || rules?.some((rule) => rule.approve) || dataGuard;
	return {
		name,
		description: [
			description,
			dataGuard && 'Here you count as having read something confidential from the start, and no URL counts as typed.',
			canWait && !canAsk && 'There is no operator here, so a call that would wait for approval is refused.',
		]
			.filter(Boolean)
			.join(' '),
		inputSchema: { ...parameters, type: 'object' },
		annotations: annotations(policy, canAsk),
	};
}
