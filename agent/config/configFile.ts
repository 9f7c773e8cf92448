import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type Document } from 'yaml';
import type { ConfigPath } from '../../utility/config/configError.ts';
import type { Variables } from '../../utility/config/variables.ts';
import { shorten } from '../../utility/text.ts';
import { isRecord, messageOf } from '../../utility/values.ts';
import { guardedKeysIn } from './params.ts';
import { FROM_FILE, policyFault, type Problem } from './problems.ts';

const FILE_NAMES = ['harper-config.yaml', 'harperdb-config.yaml'];
const MAX_FILE_BYTES = 16 * 1024 * 1024;

export interface ConfigFile {
	path: string;
	text: string;
	document: Document;
	/** Empty when there are problems. */
	root: Record<string, unknown>;
	/** Faults of YAML itself. */
	problems: Problem[];
	/** The line of a key or entry, or of the nearest parent that the file has. */
	lineOf(path: ConfigPath): number | undefined;
}

/** Looks where Harper does: under the root path that a flag or variable gives, or else where the install noted. */
export function findConfigFile(variables: Variables, argv: readonly string[] = []): string | undefined {
	const { values } = parseArgs({ args: [...argv], options: { ROOTPATH: { type: 'string' } }, strict: false });
	const rootPath = values.ROOTPATH ?? variables.ROOTPATH;
	const underRoot = typeof rootPath === 'string' && FILE_NAMES.map((name) => join(rootPath, name)).find(existsSync);
	if (underRoot) return underRoot;
	const bootProperties = join(variables.HOME ?? homedir(), '.harperdb', 'hdb_boot_properties.file');
	if (rootPath || !existsSync(bootProperties)) return undefined;
	return /^\s*settings_path\s*=\s*(.*\S)/m.exec(readFileSync(bootProperties, 'utf8'))?.[1];
}

function offsetOf(document: Document, path: ConfigPath): number | undefined {
	let node: unknown = document.contents;
	let offset: number | undefined;
	for (const step of path) {
		const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
		node = isSeq(node) ? node.items[Number(step)] : pair?.value;
		const start = pair?.key ?? node;
		offset = (isNode(start) ? start.range?.[0] : undefined) ?? offset;
	}
	return offset;
}

/** No message quotes the file, whose next line may be a password. */
function syntaxFaults(document: Document): { message: string; offset: number }[] {
	const faults: { message: string; offset: number }[] = [];
	visit(document, {
		Alias(_, alias) {
			if (alias.resolve(document)) return;
			const entry = alias.source.startsWith('.') ? `*${shorten(alias.source, 100)}` : '*...';
			const message = `YAML reads an unquoted ${entry} as a reference; put it in quotes, as '${entry}'`;
			faults.push({ message, offset: alias.range?.[0] ?? 0 });
		},
	});
	// What follows the first error is mostly its echo.
	for (const { message, pos } of document.errors.slice(0, 1)) {
		faults.push({ message: `the file is not valid YAML: ${message.replace(/: .*/s, '')}`, offset: pos[0] });
	}
	return faults;
}

/** @throws {Error} When the file cannot be read. What is wrong inside it is among its `problems`. */
export function readConfigFile(path: string): ConfigFile {
	if (statSync(path).size > MAX_FILE_BYTES) throw new Error(`${path} is over ${MAX_FILE_BYTES} bytes`);
	const text = readFileSync(path, 'utf8');
	const lineCounter = new LineCounter();
	const document = parseDocument(text, { lineCounter, prettyErrors: false, logLevel: 'error' });
	const lineAt = (offset?: number): number | undefined =>
		offset === undefined ? undefined : lineCounter.linePos(offset).line;
	const file = { path, text, document, lineOf: (keys: ConfigPath) => lineAt(offsetOf(document, keys)) };
	const fault = (message: string): Problem => ({ ...policyFault(message, FROM_FILE), meant: guardedKeysIn(text) });
	const unusable = (message: string): ConfigFile => ({ ...file, root: {}, problems: [fault(message)] });

	if (text.includes('\0')) return unusable('the file is not UTF-8, which is all that Harper reads; save it as UTF-8');
	if (/\r(?!\n)/.test(text)) return unusable('a line ends in a carriage return alone; save the file with LF or CRLF');
	if (/^```/m.test(text)) return unusable('the file holds a markdown fence (```); remove those lines');
	const problems = syntaxFaults(document).map(({ message, offset }) => ({
		...fault(message),
		line: lineAt(offset),
	}));
	if (problems.length > 0) return { ...file, root: {}, problems };
	try {
		const root: unknown = document.toJS();
		return isRecord(root) ? { ...file, root, problems } : unusable('the file must be a YAML mapping of settings');
	} catch (error) {
		return unusable(`the file is not valid YAML: ${messageOf(error)}`);
	}
}

/** Adds its line to a problem that came from this file. */
export function locate(file: ConfigFile | undefined, problem: Problem): Problem {
	return file && problem.path ? { ...problem, line: file.lineOf(problem.path) } : problem;
}
