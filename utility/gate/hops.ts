import { setTimeout as sleep } from 'node:timers/promises';
import { isSafeMethod } from '../config/options.ts';
import { Refused, withAddresses } from './addressCheck.ts';
import type { Call, JudgedHop } from './call.ts';
import { Cookies } from './cookies.ts';
import type { Gate } from './gate.ts';
import { Exchange } from './net/exchange.ts';
import type { Allow } from './policy/verdict.ts';
import { redirected } from './redirect.ts';
import { ownHeaders, type GateRequest } from './request.ts';
import { retryAfterMs } from './retryAfter.ts';
import { credentialHeaders, rejectToken } from './signIn.ts';

interface Sent {
	exchange: Exchange;
	/** Whether the server refused an access token, and there is a newer one to be had. */
	tokenRefused: boolean;
}

/**
 * Counts, records and sends one hop, and waits for its headers or its failure. A connection checks the addresses as it
 * opens, so one that is kept costs no lookup.
 */
async function send(gate: Gate, call: Call, hop: JudgedHop, permit: Allow, cookies?: string): Promise<Sent> {
	const { recorder, deadline } = call;
	// Spent in the same turn as the verdict, so that calls at the same moment cannot all pass on the last place.
	const refund = gate.hostBudget?.spend(permit.request.target);
	try {
		if (recorder) await deadline.race(() => recorder.write({ error: 'unfinished' }));
		if (permit.fault) throw permit.fault;
		// Built afresh for each hop, so that an operator's credential is never among the headers that a redirect carries.
		const headers = ownHeaders(permit.request, permit.credentials);
		if (permit.credentials.length > 0)
			Object.assign(headers, await deadline.race(() => credentialHeaders(gate.policy, gate, permit)));
		if (cookies) headers.cookie = headers.cookie ? `${headers.cookie}; ${cookies}` : cookies;
		const exchange = new Exchange(call, hop, permit, deadline);
		gate.transport.send(exchange, headers);
		await exchange.settled();
		return { exchange, tokenRefused: exchange.status === 401 && rejectToken(gate.policy, permit, headers) };
	} finally {
		if (!hop.tried) refund?.();
	}
}

/**
 * Judges and sends a request, each redirect that it leads to, and each retry. Resolves with the last response
 * once its headers have come. The caller releases it.
 */
export async function followHops(gate: Gate, call: Call, first: GateRequest): Promise<Exchange> {
	let cookies: Cookies | undefined;
	let retries = isSafeMethod(first.method) ? (first.retries ?? 0) : 0;
	let redirects = 0;
	let mayBeStale = true;
	let mayRenewToken = true;
	let exchange: Exchange | undefined;
	try {
		for (let request = first; ;) {
			const verdict = gate.judgeHop(call, request);
			const hop: JudgedHop = { request, verdict, decision: call.decide(request) };
			call.hops.push(hop);
			const isRedirect = request !== exchange?.permit.request;
			// To ask now would mean to send the earlier requests again, once the operator has answered.
			if (exchange && isRedirect && verdict.outcome === 'ask' && verdict.holdsRedirect) return exchange;
			exchange?.release();
			if (verdict.outcome !== 'allow') {
				const judged = (await withAddresses(gate, request, verdict, call.deadline)).verdict;
				throw new Refused(judged.outcome === 'refuse' ? judged : verdict);
			}

			const sentAt = performance.now();
			const sent = await send(gate, call, hop, verdict, cookies?.headerFor(verdict));
			exchange = sent.exchange;
			if (exchange.status === 0) {
				if (!mayBeStale || !isSafeMethod(request.method) || !exchange.foundConnectionStale) throw exchange.error;
				mayBeStale = false;
				continue;
			}
			mayBeStale = true;
			if (sent.tokenRefused && mayRenewToken && isSafeMethod(request.method)) {
				mayRenewToken = false;
				continue;
			}

			// The next try needs as long as this one took.
			const waitMs = retries > 0 ? retryAfterMs(exchange) : Infinity;
			if (waitMs + performance.now() - sentAt < call.deadline.remainingMs) {
				retries--;
				exchange.release();
				await call.deadline.race((signal) => sleep(waitMs, undefined, { signal }));
				continue;
			}

			const next = redirected(gate, request, exchange, ++redirects);
			if (!next) return exchange;
			if (!first.dropsCookies) await (cookies ??= new Cookies(gate.redactor)).take(exchange);
			request = next;
		}
	} catch (error) {
		exchange?.release();
		throw error;
	}
}
