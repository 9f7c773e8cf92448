import dns from 'node:dns';
import tls from 'node:tls';
import { expect } from 'chai';
import { httpFetchToolOn } from '../../agent/tools/httpFetchTool.ts';
import { dial } from '../../utility/gate/net/dial.ts';
import { createEngine } from '../../utility/fetch/engine.ts';
import { HttpFetchError } from '../../utility/httpFetchError.ts';
import { guardedFetchDialling } from '../../utility/fetch/guardedFetch.ts';
import { resolveHttpFetchConfig } from '../../utility/gate/policy/resolveConfig.ts';
import { isOurs, TRUSTED } from './servers.js';

export const errorWithCode = (code) => Object.assign(new Error(code), { code });

/** The real connector, trusting the test certificate, and unable to ask DNS even if it were broken. */
function dialLoopback(target, addresses, hostTls) {
	const [{ connect }, { lookup }] = [tls, dns];
	tls.connect = (options) => connect({ ...options, ca: TRUSTED.cert });
	dns.lookup = (_name, _options, callback) => process.nextTick(callback, errorWithCode('SECOND_LOOKUP'));
	try {
		return dial(target, addresses, hostTls);
	} finally {
		tls.connect = connect;
		dns.lookup = lookup;
	}
}

/**
 * The two seams, recording. A name's answer is a list or a function, and an unlisted name gives 127.0.0.1. Only the
 * servers of this run are dialled: any other connection is recorded and fails, so a broken guard reaches nothing.
 */
export function network(names = {}) {
	const lookups = [];
	const dials = [];
	return {
		lookups,
		dials,
		resolve: async (name) => {
			lookups.push(name);
			const answer = names[name] ?? ['127.0.0.1'];
			return typeof answer === 'function' ? answer() : answer;
		},
		dial: (target, addresses, hostTls) => {
			dials.push({ host: target.host, port: target.port, addresses });
			const reached = target.address ? [target.address.ip.toString(), ...addresses] : addresses;
			if (!reached.every((address) => isOurs(address, target.port))) throw errorWithCode('RECORDED');
			return dialLoopback(target, addresses, hostTls);
		},
	};
}

/** The tool on a recording network. `call(url, args, ctx)` runs it. */
export function toolWith(config = true, { names, audit, ...context } = {}) {
	const { lookups, dials, ...seams } = network(names);
	const engine = createEngine(resolveHttpFetchConfig(config), { ...context, ...seams });
	const tool = httpFetchToolOn(engine, audit);
	const call = (url, args, ctx) => tool.handler({ url, ...args }, { sessionId: 'one', ...ctx });
	return { tool, call, lookups, dials };
}

/** `createGuardedFetch` on a recording network. */
export function fetchWith(options = { publicOnly: false }, names = {}) {
	const { lookups, dials, ...seams } = network(names);
	return { fetch: guardedFetchDialling({ ...options, resolve: seams.resolve }, seams.dial), lookups, dials };
}

export function rejection(promise) {
	return promise.then(
		(value) => expect.fail(`expected a rejection, and got ${JSON.stringify(value)?.slice(0, 300)}`),
		(error) => error
	);
}

/** Expects an `HttpFetchError` with these fields, and gives it. */
export async function failure(promise, fields = {}) {
	const error = await rejection(promise);
	expect(error).to.be.instanceOf(HttpFetchError);
	expect({ ...error }, error.message).to.include(fields);
	return error;
}

export const refusal = (promise, reason) => failure(promise, { code: 'url_forbidden', reason, retryable: false });

/** The same cases on every run. */
export const seeded = (numRuns) => ({ seed: 20_260_101, numRuns });
