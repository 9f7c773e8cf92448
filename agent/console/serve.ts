import { readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, extname, join, sep } from 'node:path';

export interface ConsoleReply {
	status: number;
	headers: Headers;
	body: Buffer;
}

const ROOT = dirname(createRequire(import.meta.url).resolve('harper-agent-fetch/package.json'));
const PAGE = 'agent/console/page';
const STATIC = 'agent/console/static';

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

/** Each address, and its file in the package. A script's address mirrors its place, so that its imports resolve. */
async function listFiles(): Promise<Map<string, string>> {
	const built = (await readdir(join(ROOT, 'dist', PAGE), { recursive: true })).filter((name) => name.endsWith('.js'));
	const scripts = [
		...built.map((name) => `${PAGE}/${name.replaceAll(sep, '/')}`),
		'utility/text.js',
		'utility/values.js',
	];
	return new Map([
		['/agent/', `${STATIC}/index.html`],
		...['base.css', 'layout.css', 'screens.css'].map((name) => [`/agent/${name}`, `${STATIC}/${name}`] as const),
		...scripts.map((path) => [`/agent/scripts/${path}`, `dist/${path}`] as const),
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
		const headers = new Headers({ ...HEADERS, 'content-type': `${TYPES[extname(file)]}; charset=utf-8` });
		return { status: 200, headers, body: await readFile(join(ROOT, file)) };
	};
}
