import { isSafeMethod } from '../config/options.ts';
import { Deadline } from '../deadline.ts';
import type { Hop, Traffic } from '../gate/net/exchange.ts';
import { answersConfidentially, mayReceive, type DataGuard } from '../gate/policy/dataGuard.ts';
import type { Policy } from '../gate/policy/policy.ts';
import { wireKey } from '../gate/policy/typedUrls.ts';
import type { Ask, HopRequest, Situation, Verdict } from '../gate/policy/verdict.ts';
import type { CallContext } from './context.ts';
import type { OutgoingRequest } from './request/request.ts';

export interface JudgedHop extends Hop {
	verdict?: Verdict;
}

/** What has happened so far in one call. Its error, its label and its record are all read from here. */
export interface Call extends Traffic {
	deadline: Deadline;
	/** Absent when the data guard is off, or does not apply to this caller. */
	guard: DataGuard | undefined;
	/** As it was when the call was written. */
	situation: Situation;
	hops: JudgedHop[];
	/** Why the last response, a redirect, was not followed. */
	heldRedirect?: Ask;
	/** Awaited between a hop's check and its sending. */
	beforeSend?: () => Promise<void>;
}

export function startCall(policy: Policy, ctx: CallContext, deadline = new Deadline(undefined)): Call {
	const { operator, conversation, confidential } = ctx;
	const guard = operator === true ? undefined : policy.dataGuard;
	const situation: Situation = { readOnly: ctx.readOnly };
	if (ctx.maxCalls !== undefined) situation.side = { calls: conversation?.calls ?? 0, maxCalls: ctx.maxCalls };
	if (guard) {
		situation.hasRead = conversation ? conversation.read.length > 0 : confidential !== false;
		situation.trusted = conversation?.trusted;
	}
	const call: Call = { deadline, guard, situation, hops: [], sent: false, bytesSent: 0, bytesReceived: 0 };
	call.onContact = (hop) => {
		if (isConfidential(call, hop)) ctx.onConfidential?.();
	};
	return call;
}

/** Whether the call goes free only as a plain request for a URL in a prompt: one to which the model added nothing. */
export function freeUrl(
	{ guard, situation }: Call,
	request: OutgoingRequest,
	{ conversation }: CallContext
): Situation['freeUrl'] {
	if (!guard || !situation.hasRead || mayReceive(guard, request.target, situation.trusted)) return undefined;
	const plain = isSafeMethod(request.method) && request.body === undefined && Object.keys(request.headers).length === 0;
	return plain ? conversation?.frees(wireKey(request.url)) : undefined;
}

/** Whether the hop got as far as a server whose answer, or whose silence, is confidential. */
export function isConfidential({ guard }: Call, { target, verdict, tried, address }: JudgedHop): boolean {
	if (!guard || !tried || verdict?.outcome !== 'allow') return false;
	return answersConfidentially(guard, target, verdict, address === undefined ? tried : [address]);
}

/** A server can put what it knows, or what it was sent earlier, into its redirect. */
export function situationAt(call: Call, { url }: HopRequest): Situation {
	const { guard, situation, hops } = call;
	if (hops.length === 0) return situation;
	const approval = hops.every((hop) => hop.url.origin === hops[0]!.url.origin) ? situation.approval : undefined;
	if (!guard) return { ...situation, approval };
	const carried = hops.some((hop) => hop.url.origin !== url.origin && isConfidential(call, hop));
	const received = hops.some(({ target }) => mayReceive(guard, target, situation.trusted));
	return {
		...situation,
		approval,
		hasRead: situation.hasRead || carried,
		freeUrl: carried || received ? undefined : situation.freeUrl,
	};
}

/** Whether the call was refused on its URL alone, so that no server or resolver has heard of it. */
export function wasHeldBack({ hops: [first] }: Call): boolean {
	return first?.verdict?.outcome === 'refuse' && first.verdict.address === undefined;
}

/** Whether a request carried one of the operator's credentials. */
export function isSignedIn({ hops }: Call): boolean {
	return hops.some(({ verdict }) => verdict?.outcome === 'allow' && verdict.credentials.length > 0);
}
