import { ConfigError } from '../config/configError.ts';
import { Deadline, Interruption } from '../deadline.ts';
import { PACKAGE_NAME, VERSION } from '../version.ts';
import { checkedAddresses, Refused, Unresolvable } from './addressCheck.ts';
import { causeOf, NetworkFault } from './net/causes.ts';
import { decodedBody } from './net/contentCoding.ts';
import { Exchange } from './net/exchange.ts';
import type { Network } from './net/link.ts';
import { Transport } from './net/transport.ts';
import type { Credential } from './policy/credentials.ts';
import { HostRules } from './policy/hostRules.ts';
import { judgeUrl } from './policy/judge.ts';
import { compilePolicy, type Policy } from './policy/policy.ts';
import { targetOf, type Target } from './policy/target.ts';
import type { Allow } from './policy/verdict.ts';
import { TokenError, type SendTokenRequest } from './secrets/oauth.ts';

const TOKEN_TIMEOUT_MS = 30_000;
const MAX_TOKEN_REPLY_BYTES = 100_000;
const TOKEN_HEADERS = { 'user-agent': `${PACKAGE_NAME}/${VERSION}`, connection: 'close' };

/** The operator wrote the URL, so what narrows the model's choice does not apply. The rule on plain http does. */
function tokenPolicy(policy: Policy, credential: Credential, { host, port }: Target): Policy {
	const { toolName, settingPrefix, deny, proxy, tls, operationsPorts, ownAddresses } = policy;
	const hosts = new HostRules([{ entry: host, host, port, wildcard: false }]);
	const kept = { toolName, settingPrefix, deny, proxy, tls, operationsPorts, ownAddresses };
	return { ...compilePolicy(true), ...kept, credentials: [{ ...credential, hosts }] };
}

async function replyText(exchange: Exchange): Promise<string> {
	let bytes = Buffer.alloc(0);
	for await (const chunk of decodedBody(exchange, MAX_TOKEN_REPLY_BYTES)) {
		bytes = Buffer.concat([bytes, chunk]);
		if (bytes.length > MAX_TOKEN_REPLY_BYTES) {
			throw new TokenError(`the token server's reply is over ${MAX_TOKEN_REPLY_BYTES} bytes`);
		}
	}
	return new TextDecoder().decode(bytes);
}

/** Each request has a transport of its own, so that no call can take a connection that its policy did not admit. */
function tokenSender(callersPolicy: Policy, network: Network, credential: Credential): SendTokenRequest {
	return async ({ url, headers, body }) => {
		const request = { url, target: targetOf(url)!, method: 'POST', headers: {}, body };
		const policy = tokenPolicy(callersPolicy, credential, request.target);
		const permit = judgeUrl(policy, request);
		if (permit.outcome !== 'allow') throw new Refused(permit);
		if (permit.fault) throw permit.fault;
		const resolving = { policy, lookup: network.lookup };
		const transport = new Transport((each, wanted) => checkedAddresses(resolving, each, wanted), network);
		const deadline = new Deadline(TOKEN_TIMEOUT_MS);
		const exchange = new Exchange({ sent: false, bytesSent: 0, bytesReceived: 0 }, { request }, permit, deadline);
		try {
			transport.send(exchange, { ...TOKEN_HEADERS, ...headers });
			await exchange.settled();
			return { status: exchange.status, text: await replyText(exchange) };
		} finally {
			deadline.close();
			exchange.release();
		}
	};
}

/** Says what failed at the token server, which would otherwise be blamed on the call's own host. */
function asTokenError(error: unknown, { settingPrefix }: Policy): TokenError {
	if (error instanceof TokenError) return error;
	if (error instanceof Refused) return new TokenError(`tokenUrl is out of reach: ${error.verdict.message}`);
	if (error instanceof Unresolvable) return new TokenError('the name in tokenUrl did not resolve', true);
	if (error instanceof Interruption) return new TokenError(`the token request ${error.message}`, true);
	if (error instanceof ConfigError) return new TokenError(error.message, true);
	const { words, transient } = causeOf(error, settingPrefix);
	return new TokenError(`the token request failed: ${words}`, transient);
}

/**
 * The operator's headers for a request that was allowed. It may have to ask for an access token.
 *
 * @throws {ConfigError | NetworkFault} When a secret is missing, or no token can be had.
 */
export async function credentialHeaders(
	policy: Policy,
	network: Network,
	{ credentials }: Allow
): Promise<Record<string, string>> {
	const headers: Record<string, string> = {};
	for (const credential of credentials) {
		const source = policy.secrets.tokenSource(credential.index);
		headers[credential.header] = source
			? await source.header(tokenSender(policy, network, credential)).catch((error: unknown) => {
					const { message, transient } = asTokenError(error, policy);
					throw new NetworkFault({ reason: 'credential', words: message, transient });
				})
			: policy.secrets.value(credential.index);
	}
	return headers;
}

/** Drops the access token that got a 401. True when another try would carry a newer one. */
export function rejectToken({ secrets }: Policy, { credentials }: Allow, sent: Record<string, string>): boolean {
	return credentials.some(({ index, header }) => secrets.tokenSource(index)?.reject(sent[header]!));
}
