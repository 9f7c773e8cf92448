import { Ajv } from 'ajv';
import { expect } from 'chai';
import fc from 'fast-check';
import { withTypes } from '../../../agent/model/toolSchema.ts';
import { buildHttpFetchTool } from '../../../agent/tools/httpFetchTool.ts';
import { buildRegistryTools } from '../../../agent/tools/registryTools.ts';

const PROPERTIES = {
	anything: { description: 'Any value.' },
	always: true,
	choice: { enum: ['a', 1, null] },
	fixed: { const: true },
	either: { oneOf: [{ type: 'integer' }, { type: 'array', items: { anyOf: [{ type: 'string' }, { type: 'null' }] } }] },
	named: { $ref: '#/$defs/tree' },
	both: { allOf: [{ minLength: 1 }, { type: 'string' }] },
	type: { type: 'object', properties: { inner: {} } },
};
const OWN = {
	name: 'own',
	description: '',
	parameters: {
		properties: PROPERTIES,
		$defs: { tree: { type: 'object', properties: { child: { $ref: '#/$defs/tree' } } } },
	},
};

function propertiesIn(schema) {
	const own = Object.entries(schema.properties ?? {});
	const parts = [...own.map(([, part]) => part), schema.items, schema.anyOf, schema.oneOf].flat().filter(Boolean);
	return [...own, ...parts.flatMap(propertiesIn)];
}

describe('a tool as it is sent', () => {
	const tools = [buildHttpFetchTool(true), ...buildRegistryTools({ host: {}, globs: { allow: ['*'] } })];
	const definitions = [OWN, ...tools.map(({ def }) => def)];

	it('has a type for every property, and a single one on request', () => {
		const before = structuredClone(definitions);
		for (const definition of definitions) {
			for (const [name, { type }] of propertiesIn(withTypes(definition, false).parameters)) {
				expect(type, `${definition.name} ${name}`).to.not.be.empty;
			}
			for (const [name, { type }] of propertiesIn(withTypes(definition, true).parameters)) {
				expect(type, `${definition.name} ${name}`).to.be.a('string');
			}
		}
		expect(definitions).to.deep.equal(before);
	});

	it('admits the same values as before', () => {
		const ajv = new Ajv({ strict: false });
		const search = definitions.find(({ name }) => name === 'search_by_value').parameters.properties;
		const parameters = { ...OWN.parameters, properties: { ...PROPERTIES, ...search } };
		const [was, is] = [parameters, withTypes({ parameters }, false).parameters].map((schema) => ajv.compile(schema));
		const values = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('a', 1, 1.5, true, null, ['a', null]));
		fc.assert(
			fc.property(fc.constantFrom(...Object.keys(parameters.properties)), values, (name, value) => {
				return is({ [name]: value }) === was({ [name]: value });
			}),
			{ seed: 1, numRuns: 2000 }
		);
	});
});
