// What the guard knows of a conversation. `step` is folded over its stored messages, so a restart changes nothing.
// Each URL here is its `wireKey`.

/** The free uses of URLs that an action takes. */
export interface Spent {
	typedUrls?: readonly string[];
	storedUrls?: readonly string[];
}

/** An approver's answer. */
export interface Answer {
	approved: boolean;
	/** For the next call and each after it, the objections that were shown. A call that was not shown has none. */
	shown: readonly (readonly string[] | undefined)[];
}

export interface GuardState {
	/** Whether the model has read something confidential, which any request could carry out. */
	readonly confidential: boolean;
	/** Whether it has read a tool's result, which could order a change. Undefined where the caller does not say. */
	readonly untrusted: boolean | undefined;
	/** Whether it holds a task's `input`, which is guarded whatever the policy says. */
	readonly sealed: boolean;
	readonly firstPrompt: 'public' | 'confidential' | undefined;
	readonly typed: ReadonlySet<string>;
	/** Those of `typed` that a confidential prompt holds. */
	readonly typedInConfidence: ReadonlySet<string>;
	readonly stored: ReadonlySet<string>;
	/** What the model put in a call that is no request. A row that holds one may hold the model's own words. */
	readonly written: ReadonlySet<string>;
	readonly spent: Required<Spent>;
	/** Each `host:port` that an approver trusted, and who did. */
	readonly trusted: ReadonlyMap<string, string | undefined>;
	readonly answer: Answer | undefined;
}

export type GuardEvent =
	| { type: 'prompt'; confidential: boolean; urls: readonly string[] }
	| { type: 'input' }
	| { type: 'result'; confidential: boolean; spent?: Spent; written?: readonly string[]; stored?: readonly string[] }
	| (Answer & { type: 'answer'; trustedHost?: string; by?: string });

export const START: GuardState = {
	confidential: false,
	untrusted: false,
	sealed: false,
	firstPrompt: undefined,
	typed: new Set(),
	typedInConfidence: new Set(),
	stored: new Set(),
	written: new Set(),
	spent: { typedUrls: [], storedUrls: [] },
	trusted: new Map(),
	answer: undefined,
};

function union(known: ReadonlySet<string>, more: readonly string[] = []): ReadonlySet<string> {
	return more.every((url) => known.has(url)) ? known : new Set([...known, ...more]);
}

/** What is left of an answer once a call has ended. */
function remainder(answer: Answer | undefined, confidential: boolean): Answer | undefined {
	const [own, ...later] = answer?.shown ?? [];
	// How long a confidential read took would show in when the next request arrives, and the approver did not see it.
	const unseenRead = confidential && !own;
	return answer && later.length > 0 && !unseenRead ? { approved: answer.approved, shown: later } : undefined;
}

export function step(state: GuardState, event: GuardEvent): GuardState {
	switch (event.type) {
		case 'prompt':
			return {
				...state,
				confidential: state.confidential || event.confidential,
				firstPrompt: state.firstPrompt ?? (event.confidential ? 'confidential' : 'public'),
				typed: union(state.typed, event.urls),
				typedInConfidence: union(state.typedInConfidence, event.confidential ? event.urls : []),
				answer: undefined,
			};
		case 'input':
			return { ...state, confidential: true, untrusted: true, sealed: true, answer: undefined };
		case 'result': {
			const written = union(state.written, event.written);
			const found = event.stored?.filter((url) => !written.has(url));
			return {
				...state,
				confidential: state.confidential || event.confidential,
				untrusted: true,
				written,
				stored: union(state.stored, found),
				spent: {
					typedUrls: state.spent.typedUrls.concat(event.spent?.typedUrls ?? []),
					storedUrls: state.spent.storedUrls.concat(event.spent?.storedUrls ?? []),
				},
				answer: remainder(state.answer, event.confidential),
			};
		}
		case 'answer': {
			const { approved, shown, trustedHost, by } = event;
			const trusts = approved && trustedHost !== undefined;
			const trusted = trusts ? new Map([...state.trusted, [trustedHost, by]]) : state.trusted;
			return { ...state, trusted, answer: { approved, shown } };
		}
	}
}

/** The objections to the next call that an approver has seen and overruled. */
export function approvedObjections({ answer }: GuardState): readonly string[] {
	return (answer?.approved && answer.shown[0]) || [];
}
