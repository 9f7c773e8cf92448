import { Deadline } from '../deadline.ts';
import type { Caller, Label } from './caller.ts';
import { decide, guardOf, type GuardDecision } from './guard/decide.ts';
import { approvedObjections, START, type GuardState } from './guard/step.ts';
import type { Hop, Traffic } from './net/exchange.ts';
import { parseAddress } from './policy/addresses.ts';
import { answersConfidentially, type DataGuard } from './policy/dataGuard.ts';
import type { Policy } from './policy/policy.ts';
import type { Circumstances, HopRequest, Reach, Verdict } from './policy/verdict.ts';
import type { Recorder } from './recorder.ts';

export interface JudgedHop extends Hop {
	verdict?: Verdict;
	decision?: GuardDecision;
	connected?: boolean;
}

function stateOf({ conversation, operator, confidential, untrusted, ...caller }: Caller): GuardState {
	if (conversation) return conversation.state;
	const answer = caller.approved === true ? { approved: true, shown: [caller.approvedObjections] } : undefined;
	if (operator === true) return { ...START, untrusted: undefined, answer };
	return { ...START, confidential: confidential !== false, untrusted, answer };
}

function reachOf({ task, operator, superUser }: Caller): Reach {
	if (task?.beganAt === 'public') return 'public';
	if (task && !task.home) return 'listed';
	return operator === true || superUser === true ? 'super_user' : 'user';
}

/** What has happened so far in one call. Its error, its label and its record are all read from here. */
export class Call implements Traffic {
	readonly caller: Caller;
	readonly state: GuardState;
	/** Absent when the guard is off, or does not apply to this caller. */
	readonly guard: DataGuard | undefined;
	/** Each request that was judged: the first, its redirects, and every retry. */
	readonly hops: JudgedHop[] = [];
	/** For `maxSessionCalls`. */
	earlierCalls: number | undefined;
	recorder: Recorder | undefined;
	sent = false;
	bytesSent = 0;
	bytesReceived = 0;
	readonly #policy: Policy;
	#deadline: Deadline | undefined;

	constructor(policy: Policy, caller: Caller) {
		this.#policy = policy;
		this.caller = caller;
		this.state = stateOf(caller);
		this.guard = caller.operator === true ? undefined : guardOf(policy, this.state);
	}

	/** Whose turns it takes at what is shared. A caller that names no users has a turn for each conversation. */
	get user(): string | undefined {
		return this.caller.user ?? this.caller.sessionId;
	}

	get deadline(): Deadline {
		return this.#deadline ?? this.startClock(undefined);
	}

	startClock(timeoutMs: number | undefined): Deadline {
		this.close();
		return (this.#deadline = new Deadline(timeoutMs, this.caller.signal));
	}

	close(): void {
		this.#deadline?.close();
	}

	/** The guard's decision on the next hop. */
	decide(request: HopRequest): GuardDecision {
		const via = this.hops.map((hop) => ({ request: hop.request, confidential: this.isConfidential(hop) }));
		return decide(this.#policy, this.state, { type: 'request', request, via });
	}

	/** Of the next hop. */
	circumstancesOf(request: HopRequest): Circumstances {
		const { task, conversation } = this.caller;
		const first = this.hops[0]?.request ?? request;
		const approved =
			this.state.answer?.approved && this.hops.every((hop) => hop.request.url.origin === first.url.origin);
		const home = task?.home?.host === request.target.host && task.home;
		return {
			decision: this.decide(request),
			reach: reachOf(this.caller),
			// Or a stranger's redirect, or a stranger's page in a task, could choose what is asked with the operator's token.
			signIn: task ? home && [first.target, home] : [first.target],
			approval: approved ? { request: first, objections: approvedObjections(this.state) } : undefined,
			earlierCalls: this.earlierCalls,
			task: task && { calls: conversation?.calls ?? 0, maxCalls: task.maxCalls },
		};
	}

	/** Whether the hop got as far as a server whose answer, or whose silence, is confidential. */
	isConfidential({ request, verdict, tried, address }: JudgedHop): boolean {
		if (!this.guard || !tried || verdict?.outcome !== 'allow') return false;
		return answersConfidentially(this.guard, request.target, verdict, address === undefined ? tried : [address]);
	}

	onContact(hop: JudgedHop, connected: boolean): void {
		const { task } = this.caller;
		hop.connected = connected;
		if (!task) return;
		// Where only a proxy knows the address, it counts as public, which reaches less.
		if (connected)
			task.beganAt ??= (parseAddress(hop.address ?? '')?.class ?? 'public') === 'public' ? 'public' : 'private';
		if (this.isConfidential(hop)) task.onConfidential?.();
	}

	/** Whether a request carried one of the operator's credentials. */
	get signedIn(): boolean {
		return this.hops.some(({ verdict }) => verdict?.outcome === 'allow' && verdict.credentials.length > 0);
	}

	/** Without the guard nothing is known, so everything counts as confidential. */
	get label(): Label {
		return { confidential: !this.guard || this.hops.some((hop) => this.isConfidential(hop)) };
	}
}
