import { isSafeMethod, METHODS } from '../../utility/config/options.ts';
import { defaultFormat, type ARGUMENT_NAMES } from '../../utility/fetch/arguments.ts';
import type { Policy } from '../../utility/gate/policy/policy.ts';
import { defaultLimits } from '../../utility/gate/request.ts';
import { HTTP_FETCH } from '../../utility/hdbTerms.ts';
import { FORMATS } from '../../utility/reading/types.ts';
import type { ToolDefinition } from '../model/message.ts';
import { describePolicy } from './httpFetchDescription.ts';

type Properties = Record<(typeof ARGUMENT_NAMES)[number], object>;

/** Every request to the model pays for these, so a name that explains itself has no description. */
function propertiesOf(policy: Policy, forModel: boolean): Properties {
	const text = { type: 'string' };
	const limit = (key: 'timeoutMs' | 'maxBytes'): object => ({
		type: 'integer',
		minimum: 1,
		maximum: policy[key],
		description: `Default ${defaultLimits(policy)[key]}.`,
	});
	return {
		url: text,
		ref: { ...text, description: 'In place of url: reads an earlier result again, and sends nothing.' },
		method: { ...text, enum: [...(policy.methods ?? METHODS)] },
		headers: { type: 'object', additionalProperties: text },
		body: text,
		json: { type: 'object', description: 'In place of body.' },
		auth: {
			type: 'object',
			description: 'bearer: token. basic: username, password. header: name, value.',
			properties: {
				type: { ...text, enum: ['bearer', 'basic', 'header'] },
				token: text,
				username: text,
				password: text,
				name: text,
				value: text,
			},
			required: ['type'],
			additionalProperties: false,
		},
		timeoutMs: limit('timeoutMs'),
		maxBytes: limit('maxBytes'),
		format: {
			...text,
			enum: [...FORMATS],
			description: `For HTML. Default ${defaultFormat(forModel)}. main is markdown without menus and footers.`,
		},
		select: { ...text, description: "JMESPath on JSON or a page's JSON-LD, such as items[?state=='open'].[id,name]" },
		find: { ...text, description: 'Gives only the passages with this exact text, in any case.' },
		offset: { type: 'integer', minimum: 0, description: "A nextOffset, or a match's offset." },
		maxChars: { type: 'integer', minimum: 1 },
	};
}

function definition(description: string, properties: Partial<Properties>): ToolDefinition {
	return { name: HTTP_FETCH, description, parameters: { type: 'object', properties, additionalProperties: false } };
}

/** `forModel` is what the calls that follow from this definition will have in their context. */
export function httpFetchDefinition(policy: Policy, forModel: boolean): ToolDefinition {
	return definition(describePolicy(policy), propertiesOf(policy, forModel));
}

/** For a side conversation, which only reads, and has nobody to ask. */
export function sideDefinition(policy: Policy): ToolDefinition {
	const methods = [...(policy.methods ?? METHODS)].filter((name) => isSafeMethod(name) && !policy.approve.has(name));
	// A job pays for this with every row, so the limits are left to their defaults.
	const { url, ref, headers, format, select, find, offset } = propertiesOf(policy, true);
	const method = { type: 'string', enum: methods.length > 0 ? methods : ['GET'] };
	return definition(describePolicy(policy, true), { url, ref, method, headers, format, select, find, offset });
}
