import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen } from './servers.js';

/** The path of Debian's Squid. Without it, the cases run on the small proxy alone. */
export const SQUID = process.env.TEST_SQUID;

/** Each has a port of its own, and but for the first, is an option of `serveProxy`. */
const MODES = ['open', 'login', 'namesOnly', 'noTunnels', 'refuses'];

/** It listens on loopback, and admits only 127.0.0.1 and two names of its hosts file, so it never asks a name server. */
const settings = (folder, ports) => `
${MODES.map((mode) => `http_port 127.0.0.1:${ports[mode]} name=${mode}\nacl ${mode} myportname ${mode}`).join('\n')}
visible_hostname squid.test
hosts_file ${folder}/hosts
dns_nameservers 127.0.0.1
pid_filename none
pinger_enable off
cache deny all
access_log none
cache_log /dev/null
netdb_filename none
coredump_dir none
shutdown_lifetime 0 seconds
max_filedescriptors 1024
auth_param basic program /usr/lib/squid/basic_ncsa_auth ${folder}/users
acl signed_in proxy_auth REQUIRED
acl our_names dstdomain -n a.test b.test
acl our_address dstdom_regex -n ^127\\.0\\.0\\.1$
http_access deny login !signed_in
http_access deny refuses
http_access deny noTunnels CONNECT
http_access allow our_names
http_access allow our_address !namesOnly
http_access deny all
`;

const accepts = (port) =>
	new Promise((resolve) => {
		const socket = net.connect(port, '127.0.0.1', () => resolve(socket.destroy())).on('error', () => resolve(false));
	});

/** Starts Squid, for one `user:password`. Its `serve` stands in for `serveProxy`, with a relay that counts connections. */
export async function startSquid(login) {
	const spares = await Promise.all(MODES.map(() => listen(net.createServer())));
	const ports = Object.fromEntries(MODES.map((mode, index) => [mode, spares[index].port]));
	const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'squid-'));
	// Started by root, Squid goes on as another user.
	fs.chmodSync(folder, 0o755);
	const [, user, password] = /^([^:]*):(.*)$/.exec(login);
	const hash = spawnSync('openssl', ['passwd', '-apr1', '-stdin'], { input: password, encoding: 'utf8' }).stdout;
	const files = { users: `${user}:${hash}`, hosts: '127.0.0.1 a.test b.test\n', settings: settings(folder, ports) };
	for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text, { mode: 0o644 });

	await Promise.all(spares.map((spare) => spare.stop()));
	const squid = spawn(SQUID, ['-N', '-n', `test${ports.open}`, '-f', `${folder}/settings`], { stdio: 'ignore' });
	const ended = once(squid, 'exit').finally(() => fs.rmSync(folder, { recursive: true }));
	while (!(await accepts(ports.refuses))) {
		if (squid.exitCode !== null || squid.signalCode) throw new Error('Squid did not start');
		await sleep(20);
	}
	return {
		serve(options = {}) {
			const port = ports[MODES.find((mode) => options[mode]) ?? 'open'];
			const relay = net.createServer({ noDelay: true }, (client) => {
				const upstream = net.connect({ port, host: '127.0.0.1', noDelay: true });
				client.pipe(upstream.on('error', () => client.destroy())).pipe(client);
				client.on('close', () => upstream.destroy());
			});
			return listen(relay);
		},
		stop: () => squid.kill() && ended,
	};
}
