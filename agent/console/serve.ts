import { readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, extname, join, sep } from 'node:path';

export interface ConsoleReply {
	status: number;
	headers: Headers;
	body: Buffer;
}

const folderOf = (name: string): string => dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));

const ROOT = folderOf('harper-agent-fetch');
const PAGE = 'agent/console/page';
const STATIC = 'agent/console/static';
/** The server's modules that the page runs too. */
const SHARED = [
	'agent/config/agentDefaults.js',
	'agent/tools/describeHold.js',
	'agent/tools/describeOutcome.js',
	'agent/usage/totals.js',
	'utility/hdbTerms.js',
	'utility/text.js',
	'utility/values.js',
];

const TYPES: Record<string, string> = { '.html': 'text/html', '.css': 'text/css', '.js': 'text/javascript' };

const CONTENT_SECURITY_POLICY = [
	"default-src 'none'",
	"script-src 'self'",
	"style-src 'self'",
	"connect-src 'self'",
	// These do not fall back on default-src. The last two make the browser refuse any text as HTML or script.
	"base-uri 'none'",
	"form-action 'none'",
	"frame-ancestors 'none'",
	"require-trusted-types-for 'script'",
	"trusted-types 'none'",
].join('; ');

const HEADERS = {
	'content-security-policy': CONTENT_SECURITY_POLICY,
	'x-content-type-options': 'nosniff',
	'referrer-policy': 'no-referrer',
	// A page that opened the console keeps no handle with which to steer it to an approval.
	'cross-origin-opener-policy': 'same-origin',
	'cache-control': 'no-store',
};

/** Each address, and its file. A script's address mirrors its place in the package, so that its imports resolve. */
async function listFiles(): Promise<Map<string, string>> {
	const built = (await readdir(join(ROOT, 'dist', PAGE), { recursive: true })).filter((name) => name.endsWith('.js'));
	const scripts = [...built.map((name) => `${PAGE}/${name.replaceAll(sep, '/')}`), ...SHARED];
	const styles = (await readdir(join(ROOT, STATIC))).filter((name) => name.endsWith('.css'));
	const parser = join(folderOf('markdown-it'), 'dist/browser/markdown-it.esm.min.mjs');
	return new Map([
		['/agent/', join(ROOT, STATIC, 'index.html')],
		...styles.map((name) => [`/agent/${name}`, join(ROOT, STATIC, name)] as const),
		...scripts.map((path) => [`/agent/scripts/${path}`, join(ROOT, 'dist', path)] as const),
		[`/agent/scripts/${PAGE}/conversations/markdownIt.js`, parser],
	]);
}

/**
 * Gives a function that answers a request for one of the console's files, and gives undefined for any other request.
 * @param isOn Whether `agent.console` is set. It is asked only about requests under `/agent`.
 */
export function consoleServer(isOn: () => Promise<boolean>) {
	let files: Map<string, string> | undefined;
	return async (method: string, target = ''): Promise<ConsoleReply | undefined> => {
		const path = /^\/agent(?:\/[^?]*)?(?=\?|$)/.exec(target)?.[0];
		if (!path || !['GET', 'HEAD'].includes(method) || !(await isOn())) return undefined;
		// Relative, like every address in the console, so that a proxy may serve it under a prefix.
		if (path === '/agent') return { status: 302, headers: new Headers({ location: 'agent/' }), body: Buffer.of() };
		const file = (files ??= await listFiles()).get(path);
		if (!file) return undefined;
		const headers = new Headers({ ...HEADERS, 'content-type': `${TYPES[extname(path) || '.html']}; charset=utf-8` });
		return { status: 200, headers, body: await readFile(file) };
	};
}
