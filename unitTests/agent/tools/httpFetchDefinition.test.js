import { expect } from 'chai';
import { httpFetchDefinition } from '../../../agent/tools/httpFetchDefinition.ts';
import { compilePolicy } from '../../../utility/gate/policy/policy.ts';

const propertiesFor = (forModel) => httpFetchDefinition(compilePolicy(true, {}), forModel).parameters.properties;

describe("http_fetch's definition", () => {
	it('states the default format of its reader', () => {
		expect(propertiesFor(true).format.description).to.include('Default main.');
		expect(propertiesFor(false).format.description).to.include('Default markdown.');
	});

	it('gives every property one type, as some model servers demand', () => {
		const properties = propertiesFor(true);
		for (const [name, { type }] of Object.entries({ ...properties, ...properties.auth.properties })) {
			expect(type, name).to.be.a('string');
		}
	});
});
