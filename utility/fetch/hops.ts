import { isSafeMethod } from '../config/options.ts';
import { Exchange } from '../gate/net/exchange.ts';
import type { Allow } from '../gate/policy/verdict.ts';
import type { Call, JudgedHop } from './call.ts';
import { Cookies } from './request/cookies.ts';
import type { Engine } from './engine.ts';
import { Refused, withAddresses } from './lookUp.ts';
import { redirected } from './request/redirects.ts';
import { wireHeaders, type OutgoingRequest } from './request/request.ts';

/** The connection checks the addresses as it opens, so one that is kept costs no lookup. */
async function send(
	engine: Engine,
	request: OutgoingRequest,
	call: Call,
	hop: JudgedHop,
	permit: Allow
): Promise<Exchange> {
	// Spent in the same turn as the verdict, so that calls at the same moment cannot all pass on the last place.
	const refund = engine.hostBudget?.spend(hop.target);
	try {
		if (call.beforeSend) await call.deadline.wait(call.beforeSend);
		for (let mayRepeat = isSafeMethod(hop.method); ; mayRepeat = false) {
			const exchange = new Exchange(call, hop, permit);
			call.deadline.step((interruption) => exchange.release(interruption));
			engine.transport.send(exchange, wireHeaders(engine.policy, request, permit), request.body);
			try {
				await exchange.head();
				return exchange;
			} catch (error) {
				if (!mayRepeat || !exchange.foundConnectionStale) throw error;
			}
		}
	} finally {
		if (!hop.tried) refund?.();
	}
}

/**
 * Judges, records and sends a request and each redirect that it leads to. Resolves with the last response once its
 * headers have come. The caller releases it, and passes whatever is thrown to `engine.fail`.
 */
export async function followHops(engine: Engine, first: OutgoingRequest, call: Call): Promise<Exchange> {
	let exchange: Exchange | undefined;
	let cookies: Cookies | undefined;
	try {
		for (let request = first; ;) {
			const verdict = engine.judgeUrl(request, call);
			if (exchange && verdict.outcome === 'ask' && verdict.holdsRedirect) {
				// To ask now would mean to send the earlier requests again, once the operator has answered.
				call.heldRedirect = verdict;
				return exchange;
			}
			exchange?.release();
			const { url, target, method, headers } = request;
			const hop: JudgedHop = { url, target, method, headers, verdict };
			call.hops.push(hop);
			if (verdict.outcome !== 'allow') {
				const judged = (await withAddresses(engine, request, verdict, call.deadline)).verdict;
				throw new Refused(judged.outcome === 'refuse' ? judged : verdict);
			}

			if (cookies) request.cookies = cookies.headerFor(url, verdict);
			exchange = await send(engine, request, call, hop, verdict);
			const next = redirected(engine, request, exchange, call.hops.length);
			if (!next) return exchange;
			if (exchange.headers['set-cookie'] && !first.dropsCookies)
				await (cookies ??= new Cookies()).take(exchange, verdict);
			request = next;
		}
	} catch (error) {
		exchange?.release();
		throw error;
	}
}
