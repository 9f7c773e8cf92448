import dns from 'node:dns';

export type Resolve = (hostname: string) => Promise<readonly string[]>;
/** `wanted` says whether the caller still waits. */
export type Lookup = (hostname: string, wanted: () => boolean) => Promise<readonly string[]>;

const MAX_WAITING_NAMES = 4096;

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

/**
 * libuv lets half of its thread pool wait in getaddrinfo, and a stalled lookup cannot be cancelled. Taking one thread
 * fewer than that leaves the host's own lookups a thread, whatever names the agent asks for.
 */
function systemSlots(): number {
	const threads = Number(process.env.UV_THREADPOOL_SIZE) || 4;
	return Math.max(1, Math.floor((threads + 1) / 2) - 1);
}

/** Shared by every policy in the process, as the thread pool is. */
export const systemLookup: Lookup = limitLookups(async (hostname) => {
	const answers = await dns.promises.lookup(hostname, { all: true });
	return answers.map(({ address }) => address);
}, systemSlots());
