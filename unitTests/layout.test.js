import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path/posix';
import { expect } from 'chai';

const ROOT = new URL('../', import.meta.url);
const read = (file) => readFileSync(new URL(file, ROOT), 'utf8');

describe("DESIGN.md's layout", () => {
	it('has every folder, and none imports from a later one, types included', () => {
		const table = /^## Layout\n\n((?:\|.*\n)+)/m.exec(read('DESIGN.md'))[1];
		const folders = [...table.matchAll(/`((?:agent|utility)\/\w+\/)`/g)].map(([, folder]) => folder);
		const rankOf = (file) => folders.findIndex((folder) => file.startsWith(folder));
		const files = ['agent', 'utility']
			.flatMap((top) => readdirSync(new URL(top, ROOT), { recursive: true }).map((file) => join(top, file)))
			.filter((file) => /^\w+\/\w+\/.*\.ts$/.test(file));
		const faults = files.flatMap((file) => {
			const imported = [...read(file).matchAll(/from '(\.[^']+\.ts)'/g)].map(([, path]) => join(dirname(file), path));
			const later = imported.filter((each) => rankOf(each) > rankOf(file)).map((each) => `${file} imports ${each}`);
			return rankOf(file) === -1 ? `${file} is in no folder of the table` : later;
		});
		expect([faults, files.length > 100]).to.deep.equal([[], true]);
	});
});
