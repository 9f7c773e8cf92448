import { checkApproval } from '../policy/decision.ts';
import { admit, rehearse } from './admit.ts';
import { isSafeMethod, type Call, type Hop } from './call.ts';
import type { Engine } from './engine.ts';
import { HttpFetchError } from './errors.ts';
import { Exchange } from '../net/exchange.ts';
import { isRedirect, redirected } from './redirects.ts';
import { wireHeaders, type OutgoingRequest } from './request.ts';

async function sendHop(engine: Engine, request: OutgoingRequest, call: Call, hop: Hop): Promise<Exchange> {
	for (let mayRepeat = isSafeMethod(request.method); ; mayRepeat = false) {
		const exchange = new Exchange(call, hop);
		call.deadline.step((interruption) => exchange.release(interruption));
		engine.transport.send(exchange, wireHeaders(engine.policy, request, call), request.body);
		try {
			await exchange.head();
			return exchange;
		} catch (error) {
			if (!mayRepeat || !exchange.foundConnectionStale) throw error;
		}
	}
}

function nextRequest(
	engine: Engine,
	request: OutgoingRequest,
	call: Call,
	exchange: Exchange
): OutgoingRequest | undefined {
	if (!isRedirect(exchange)) return undefined;
	const { toolName, maxRedirects } = engine.policy;
	const { host } = request.target;
	if (request.redirect === 'error') {
		const message = `${toolName} was redirected by ${host}, and the request has redirect: 'error'`;
		throw new HttpFetchError('fetch_failed', message, { host, reason: 'redirect' });
	}
	const next = redirected(engine, request, exchange);
	if (next && call.hops.length > maxRedirects) {
		throw new HttpFetchError('too_many_redirects', `${toolName} stopped after ${maxRedirects} redirects, at ${host}`, {
			host,
		});
	}
	return next;
}

/**
 * Checks and sends a request and each redirect that it leads to. Resolves with the last response once its headers
 * have come. The caller releases it, and passes whatever is thrown to `failureOf`.
 */
export async function followHops(engine: Engine, first: OutgoingRequest, call: Call): Promise<Exchange> {
	for (let request = first; ;) {
		const hop = admit(engine, request, call);
		// This throws: a refusal of the addresses if there is one, and otherwise the lack of approval.
		if (checkApproval(engine.policy, request.method, request.approved === true)) await rehearse(engine, request, call);
		if (call.beforeSend) await call.deadline.race(call.beforeSend);

		const exchange = await sendHop(engine, request, call, hop);
		try {
			const next = nextRequest(engine, request, call, exchange);
			if (!next) return exchange;
			request = next;
		} catch (error) {
			exchange.release();
			throw error;
		}
		exchange.release();
	}
}
