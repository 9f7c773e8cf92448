import { Deadline } from '../deadline.ts';
import type { Caller, Label } from './caller.ts';
import type { Hop, Traffic } from './net/exchange.ts';
import { answersConfidentially, mayReceive, type DataGuard } from './policy/dataGuard.ts';
import { wireKey } from './policy/typedUrls.ts';
import type { HopRequest, Situation, Verdict } from './policy/verdict.ts';
import type { Recorder } from './recorder.ts';

export interface JudgedHop extends Hop {
	verdict?: Verdict;
}

/** What has happened so far in one call. Its error, its label and its record are all read from here. */
export class Call implements Traffic {
	readonly caller: Caller;
	/** Absent when the data guard is off, or does not apply to this caller. */
	readonly guard: DataGuard | undefined;
	/** As it is for the first hop. */
	readonly situation: Situation;
	/** Each request that was judged: the first, its redirects, and every further try. */
	readonly hops: JudgedHop[] = [];
	recorder: Recorder | undefined;
	sent = false;
	bytesSent = 0;
	bytesReceived = 0;
	#deadline: Deadline | undefined;

	constructor(dataGuard: DataGuard | undefined, caller: Caller) {
		const { operator, conversation, confidential, readOnly, maxCalls } = caller;
		this.caller = caller;
		this.guard = operator === true ? undefined : dataGuard;
		this.situation = {
			tainted: this.guard && (conversation ? conversation.read.length > 0 : confidential !== false),
			trusted: this.guard && conversation?.trusted,
			freeUrl: undefined,
			approval: undefined,
			readOnly,
			side: maxCalls === undefined ? undefined : { calls: conversation?.calls ?? 0, maxCalls },
		};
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

	/** A server can put what it knows, or what it was sent earlier, into its redirect. */
	situationAt({ url }: HopRequest): Situation {
		const { guard, situation, hops } = this;
		if (hops.length === 0) return situation;
		const leftOrigin = hops.some(({ request }) => request.url.origin !== hops[0]!.request.url.origin);
		const carried = hops.some((hop) => hop.request.url.origin !== url.origin && this.isConfidential(hop));
		const received = guard && hops.some(({ request }) => mayReceive(guard, request.target, situation.trusted));
		return {
			...situation,
			tainted: situation.tainted || carried,
			freeUrl: carried || received ? undefined : situation.freeUrl,
			approval: leftOrigin ? undefined : situation.approval,
		};
	}

	/** Whether the hop got as far as a server whose answer, or whose silence, is confidential. */
	isConfidential({ request, verdict, tried, address }: JudgedHop): boolean {
		if (!this.guard || !tried || verdict?.outcome !== 'allow') return false;
		return answersConfidentially(this.guard, request.target, verdict, address === undefined ? tried : [address]);
	}

	onContact(hop: JudgedHop): void {
		if (this.caller.onConfidential && this.isConfidential(hop)) this.caller.onConfidential();
	}

	/** Whether a request carried one of the operator's credentials. */
	get signedIn(): boolean {
		return this.hops.some(({ verdict }) => verdict?.outcome === 'allow' && verdict.credentials.length > 0);
	}

	/** Without the guard nothing is known, so everything counts as confidential. */
	get label(): Label {
		const label: Label = { confidential: !this.guard || this.hops.some((hop) => this.isConfidential(hop)) };
		const [first] = this.hops;
		// Refused on its URL alone, it was heard of by no server or resolver.
		const unheard = !first || (first.verdict?.outcome === 'refuse' && first.verdict.address === undefined);
		const { freeUrl } = this.situation;
		if (freeUrl && !unheard) label[freeUrl === 'typed_url' ? 'typedUrl' : 'storedUrl'] = wireKey(first.request.url);
		return label;
	}
}
