import type { Tool, ToolAnnotations } from '@modelcontextprotocol/server';
import { isSafeMethod, METHODS, type HttpFetchOptions } from '../../utility/config/options.ts';
import type { ToolDefinition } from '../types.ts';

function annotations({ methods = METHODS, approve = [], allow, reportOnly }: HttpFetchOptions): ToolAnnotations {
	// A method that needs approval is never sent.
	const readOnly = methods.every((method) => isSafeMethod(method) || approve.includes(method));
	return {
		title: 'Fetch a URL',
		readOnlyHint: readOnly,
		destructiveHint: !readOnly,
		idempotentHint: readOnly,
		openWorldHint: !allow || reportOnly === true || allow.some((entry) => entry.startsWith('*')),
	};
}

/** The tool as `tools/list` shows it. */
export function listing({ name, description, parameters }: ToolDefinition, policy: HttpFetchOptions): Tool {
	const { approve, rules, dataGuard } = policy;
	const canWait = approve?.length || rules?.some((rule) => rule.approve) || dataGuard;
	return {
		name,
		description: [
			description,
			dataGuard && 'Here you count as having read something confidential from the start, and no URL counts as typed.',
			canWait && 'There is no operator here, so a call that would wait for approval is refused.',
		]
			.filter(Boolean)
			.join(' '),
		inputSchema: { ...parameters, type: 'object' },
		annotations: annotations(policy),
	};
}
