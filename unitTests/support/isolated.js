import { spawnSync } from 'node:child_process';
import { SEARCH_DOMAIN } from './nameServer.js';

const SET_UP = `set -e
ip link set lo up
file=$(mktemp)
printf 'nameserver 127.0.0.1\\nsearch ${SEARCH_DOMAIN}\\noptions timeout:30\\n' > "$file"
mount --bind "$file" /etc/resolv.conf
trap 'rm -f "$file"' EXIT
"$@"`;

/** The command, run in Linux namespaces of its own: its only network is loopback, and its name server is there. */
export function isolated(...command) {
	return ['unshare', ['--map-root-user', '--net', '--mount', 'sh', '-c', SET_UP, 'sh', ...command]];
}

export function canIsolate() {
	return spawnSync(...isolated('true')).status === 0;
}
