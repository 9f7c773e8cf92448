import { prose } from '../prose.ts';

const WORDS = prose(600_000);

export const LENGTHS = { small: 1024, paged: 2048, compressed: 20_000, large: WORDS.length } as const;

/** Starts with the call's own number, so that a reply that reaches the wrong caller is noticed. */
export function textFor(id: string, length: number = LENGTHS.small): string {
	return `${id} ${WORDS.slice(0, length)}`.trimEnd();
}
