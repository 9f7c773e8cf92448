import type { HttpFetchConfig, HttpFetchOptions } from '../../utility/config/options.ts';
import { showValue } from '../../utility/config/configError.ts';
import { isLoopback } from '../../utility/gate/policy/target.ts';
import { parseAddress } from '../../utility/gate/policy/addresses.ts';
import type { Variables } from '../../utility/config/variables.ts';
import { valueAt } from '../../utility/values.ts';
import type { ConfigFile } from '../config/configFile.ts';
import { guardHoldsAll, NOTHING_REACHABLE, ownPolicy } from './ownPolicy.ts';

const BASE_POLICY: HttpFetchOptions = { publicOnly: true, strictRedirects: true, maxRedirects: 3, timeoutMs: 30_000 };
const NO_CONVERSATIONS = 'agent.httpFetch.maxSessionCalls has no effect, as the service has no conversations';
const DEFAULT_PORT = '8080';

export interface ServiceSettings {
	httpFetch: HttpFetchConfig;
	operationsPorts: number[];
	/** Absent for every interface. */
	host: string | undefined;
	port: number;
	token: string | undefined;
	/** Any of these stops the boot. */
	errors: string[];
	warnings: string[];
}

export interface ServiceFlags {
	host?: string;
	port?: string;
	file?: ConfigFile;
}

function portFault(name: string, port: string): string | undefined {
	if (/^\d+$/.test(port) && Number(port) <= 65_535) return undefined;
	return `${name} must be a whole number from 0 to 65535; got ${showValue(port)}`;
}

function accessFault(token: string | undefined, host: string | undefined, variables: Variables): string | undefined {
	if (token !== undefined) {
		return /^[!-~]+$/.test(token) ? undefined : 'WEBFETCH_TOOL_TOKEN must be printable ASCII without spaces';
	}
	if (variables.NODE_ENV === 'production') return 'WEBFETCH_TOOL_TOKEN must be set when NODE_ENV is production';
	if (host === undefined) return undefined;
	const address = parseAddress(host);
	if (address && isLoopback(address)) return undefined;
	return `without WEBFETCH_TOOL_TOKEN, --host must be a loopback address such as 127.0.0.1; got ${showValue(host)}`;
}

/** What the service runs with. */
export function resolveServiceSettings(variables: Variables, { host, port, file }: ServiceFlags = {}): ServiceSettings {
	const { httpFetch, operationsPorts, errors, warnings } = ownPolicy({ base: BASE_POLICY, variables, file });
	const token = variables.WEBFETCH_TOOL_TOKEN?.trim() || undefined;
	const portText = port ?? (variables.PORT?.trim() || DEFAULT_PORT);
	const faults = [portFault(port === undefined ? 'PORT' : '--port', portText), accessFault(token, host, variables)];
	if (valueAt(httpFetch, ['maxSessionCalls']) !== undefined) warnings.push(NO_CONVERSATIONS);
	if (guardHoldsAll(httpFetch)) warnings.push(NOTHING_REACHABLE);
	return {
		httpFetch,
		operationsPorts,
		host: host ?? (token === undefined ? '127.0.0.1' : undefined),
		port: Number(portText),
		token,
		errors: [...errors, ...faults.filter((fault) => fault !== undefined)],
		warnings,
	};
}
