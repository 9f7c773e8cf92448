import { resolve } from 'node:path';
import { isLoopback, targetOf } from '../../utility/gate/policy/target.ts';
import type { Variables } from '../../utility/config/variables.ts';
import { operationsNetwork } from '../config/operationsApi.ts';
import { describeProblem } from '../config/problems.ts';
import { UsageError } from './exit.ts';
import { NO_CONFIG, openConfigFile } from './openConfigFile.ts';

export interface EndpointOptions {
	url?: string;
	config?: string;
}

/** Where a running Harper takes operations. */
export interface Endpoint {
	url: URL;
	socketPath?: string;
	authorization?: string;
}

function socketEndpoint(named: string | undefined, variables: Variables): Endpoint {
	const file = openConfigFile(named, variables);
	if (!file) throw new UsageError(`${NO_CONFIG}, or the operations API with --url`);
	if (file.problems.length > 0) throw new UsageError(...file.problems.map(describeProblem));
	const socket = operationsNetwork(file.root, 'domainSocket');
	if (typeof socket !== 'string' || socket === '') {
		throw new UsageError(`${file.path} has no operationsApi.network.domainSocket; give the operations API with --url`);
	}
	const { rootPath } = file.root;
	return {
		url: new URL('http://localhost/'),
		socketPath: resolve(file.path, '..', typeof rootPath === 'string' ? rootPath : '', socket),
	};
}

/** No message repeats the URL, which may hold a password. */
function urlEndpoint(text: string, variables: Variables): Endpoint {
	const url = URL.parse(text);
	const target = url && /^https?:$/.test(url.protocol) ? targetOf(url) : undefined;
	if (!url || !target) throw new UsageError('--url must be an http(s) URL, such as http://localhost:9925');
	if (url.username || url.password) {
		throw new UsageError('--url takes no user name or password; set CLI_TARGET_USERNAME and CLI_TARGET_PASSWORD');
	}

	const { CLI_TARGET_USERNAME: username, CLI_TARGET_PASSWORD: password } = variables;
	if (!username && !password) return { url };
	if (!username || !password) throw new UsageError('set both CLI_TARGET_USERNAME and CLI_TARGET_PASSWORD, or neither');
	// A name under `localhost`, or with a final dot, may be put to a DNS server.
	const local = target.address ? isLoopback(target.address) : url.hostname === 'localhost';
	if (!target.secure && !local) {
		throw new UsageError(`credentials are not sent to ${target.host} over plain http; use https`);
	}
	return { url, authorization: `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` };
}

export function findEndpoint({ url, config }: EndpointOptions, variables: Variables): Endpoint {
	return url === undefined ? socketEndpoint(config, variables) : urlEndpoint(url, variables);
}
