import { jsonBytes, textPageEnd } from '../../../utility/reading/paging.ts';
import type { Finding } from './sides.ts';

export interface Answer extends Finding {
	url: string;
	/** Its end was cut. The side conversation has it whole. */
	truncated?: true;
}

/** For an answer's field names and its id, and for the least of its text that is of use. */
const FRAME_BYTES = 120;
const MIN_TEXT_BYTES = 100;

export function leastBytesFor(urls: readonly string[]): number {
	return urls.reduce((sum, url) => sum + jsonBytes(url) + FRAME_BYTES + MIN_TEXT_BYTES, jsonBytes({ answers: [] }));
}

/** Fits the answers into one result. Each has an equal share, and what a short one leaves goes to the others. */
export function answersOf(answers: readonly Answer[], maxBytes: number): Answer[] {
	const fitted = answers.map((answer) => ({ ...answer }));
	const keyOf = (answer: Answer): 'answer' | 'error' => (answer.error === undefined ? 'answer' : 'error');
	const textOf = (answer: Answer): string => answer[keyOf(answer)]!;
	const frames = fitted.map((answer) => ({ ...answer, [keyOf(answer)]: '', truncated: true }));
	let room = Math.max(maxBytes, leastBytesFor(answers.map(({ url }) => url))) - jsonBytes({ answers: frames });

	const sized = fitted.map((answer) => ({ answer, bytes: jsonBytes(textOf(answer)) - 2 }));
	for (const [done, { answer, bytes }] of sized.sort((one, other) => one.bytes - other.bytes).entries()) {
		const share = Math.floor(room / (sized.length - done));
		room -= Math.min(bytes, share);
		if (bytes <= share) continue;
		answer[keyOf(answer)] = textOf(answer).slice(0, textPageEnd(textOf(answer), 0, { chars: Infinity, bytes: share }));
		answer.truncated = true;
	}
	return fitted;
}
