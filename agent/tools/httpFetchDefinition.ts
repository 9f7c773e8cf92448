import { FORMATS } from '../../utility/reading/types.ts';
import {
	DEFAULT_MAX_BYTES,
	DEFAULT_TIMEOUT_MS,
	defaultFormat,
	type ARGUMENT_NAMES,
} from '../../utility/fetch/request/arguments.ts';
import { HTTP_FETCH } from '../../utility/hdbTerms.ts';
import { isSafeMethod, METHODS } from '../../utility/config/options.ts';
import type { Policy } from '../../utility/gate/policy/policy.ts';
import type { ToolDefinition } from '../types.ts';
import { describePolicy } from './httpFetchDescription.ts';

function limit(description: string, fallback: number, maximum: number): object {
	return {
		type: 'integer',
		minimum: 1,
		maximum,
		description: `${description} Default ${Math.min(fallback, maximum)}.`,
	};
}

/** `forModel` is what the calls that follow from this definition will have in their context. */
export function httpFetchDefinition(policy: Policy, forModel: boolean): ToolDefinition {
	const text = { type: 'string' };
	const properties: Record<(typeof ARGUMENT_NAMES)[number], object> = {
		url: { type: 'string', description: 'An absolute http or https URL.' },
		method: { type: 'string', enum: [...(policy.methods ?? METHODS)], description: 'Default GET.' },
		headers: { type: 'object', additionalProperties: text },
		body: { type: 'string', description: 'The request body. Not with GET or HEAD.' },
		json: { type: 'object', description: 'An object to send as a JSON body, in place of body.' },
		auth: {
			type: 'object',
			description: 'bearer takes token; basic takes username and password; header takes name and value.',
			properties: {
				type: { type: 'string', enum: ['bearer', 'basic', 'header'] },
				token: text,
				username: text,
				password: text,
				name: text,
				value: text,
			},
			required: ['type'],
			additionalProperties: false,
		},
		timeoutMs: limit('The deadline for the whole call.', DEFAULT_TIMEOUT_MS, policy.timeoutMs),
		maxBytes: limit('The most to download.', DEFAULT_MAX_BYTES, policy.maxBytes),
		format: {
			type: 'string',
			enum: [...FORMATS],
			description: `How to return an HTML page. Default ${defaultFormat(forModel)}. main is its own content as markdown, without menus and footers; markdown is the whole page; html is sanitized; raw is unchanged. A PDF comes as text.`,
		},
		find: {
			type: 'string',
			description:
				'Returns only the passages that hold this exact text, in any case, with their offsets. Use it on long documents.',
		},
		offset: {
			type: 'integer',
			minimum: 0,
			description: 'The nextOffset of the previous result, or the offset of a match. Sends nothing again.',
		},
		maxChars: { type: 'integer', minimum: 1, description: 'The most characters to return in this result.' },
	};
	return {
		name: HTTP_FETCH,
		description: describePolicy(policy),
		parameters: { type: 'object', properties, required: ['url'], additionalProperties: false },
	};
}

/** For a side conversation, which only reads, and has nobody to ask. */
export function sideDefinition(policy: Policy): ToolDefinition {
	const methods = [...(policy.methods ?? METHODS)].filter(
		(method) => isSafeMethod(method) && !policy.approve.has(method)
	);
	const { name, parameters } = httpFetchDefinition(policy, true);
	const { body: _body, json: _json, auth: _auth, ...properties } = parameters.properties as Record<string, object>;
	properties.method = { ...properties.method, enum: methods.length > 0 ? methods : ['GET'] };
	return { name, description: describePolicy(policy, true), parameters: { ...parameters, properties } };
}
