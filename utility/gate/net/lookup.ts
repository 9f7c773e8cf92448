import dns from 'node:dns';
import { HELPER_LOOKUPS, HelperLost, LookupHelper } from './lookupHelper.ts';

export type Resolve = (hostname: string) => Promise<readonly string[]>;
/** `wanted` says whether the caller still waits. */
export type Lookup = (hostname: string, wanted: () => boolean) => Promise<readonly string[]>;

const MAX_WAITING_NAMES = 4096;
const CHECK_WANTED_MS = 100;

interface Question {
	answer: Promise<readonly string[]>;
	settle: (answer: Promise<readonly string[]>) => void;
	askers: (() => boolean)[];
}

function busy(): Promise<never> {
	return Promise.reject(Object.assign(new Error('too many lookups are waiting'), { code: 'EAI_AGAIN' }));
}

/** Runs at most `slots` lookups at once, one for all who ask for the same name, and none that nobody waits for. */
export function limitLookups(resolve: Resolve, slots: number): Lookup {
	const running = new Map<string, Question>();
	const waiting = new Map<string, Question>();

	function advance(): void {
		for (const [hostname, question] of waiting) {
			if (running.size >= slots) return;
			waiting.delete(hostname);
			const answer = question.askers.some((wanted) => wanted()) ? resolve(hostname) : busy();
			running.set(hostname, question);
			question.settle(
				answer.finally(() => {
					running.delete(hostname);
					advance();
				})
			);
		}
	}

	return (hostname, wanted) => {
		const shared = running.get(hostname);
		if (shared) return shared.answer;
		let question = waiting.get(hostname);
		if (!question) {
			if (waiting.size >= MAX_WAITING_NAMES) return busy();
			let settle!: Question['settle'];
			const answer = new Promise<readonly string[]>((resolveAnswer) => (settle = resolveAnswer));
			question = { answer, settle, askers: [] };
			waiting.set(hostname, question);
		}
		question.askers.push(wanted);
		advance();
		return question.answer;
	};
}

/** One at a time: a stalled lookup cannot be cancelled, and libuv has only two threads for them, the host's included. */
const lookupHere = limitLookups(async (hostname) => {
	const answers = await dns.promises.lookup(hostname, { all: true });
	return answers.map(({ address }) => address);
}, 1);

let helper: LookupHelper | undefined;

function resolveInHelper(hostname: string): Promise<readonly string[]> {
	if (!helper || helper.lost) helper = new LookupHelper();
	return helper.resolve(hostname);
}

const lookupInHelper = limitLookups(resolveInHelper, HELPER_LOOKUPS);

/** Shared by every policy on this thread. It keeps the process alive only while its caller waits. */
export const systemLookup: Lookup = async (hostname, wanted) => {
	const alive = setInterval(() => wanted() || clearInterval(alive), CHECK_WANTED_MS);
	try {
		return await lookupInHelper(hostname, wanted);
	} catch (error) {
		if (!(error instanceof HelperLost)) throw error;
		// It was killed, or none can start, as under Node's permission model.
		return await lookupHere(hostname, wanted);
	} finally {
		clearInterval(alive);
	}
};
