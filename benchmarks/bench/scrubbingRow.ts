import { createHash } from 'node:crypto';
import { Secrets } from '../../utility/gate/secrets/secrets.ts';
import { REDACTED } from '../../utility/gate/secrets/scrubber.ts';
import { prose } from '../prose.ts';
import { compare } from './compare.ts';
import { atMost, duration, type Finding } from './report.ts';

const tokenAt = (index: number): string => createHash('sha256').update(`${index}`).digest('base64url');

/** The text ends in a secret, which must go. */
function scrubbingWith(count: number, text: string): () => Promise<void> {
	const entries = Array.from({ length: count }, (_, index) => ({
		host: `host${index}.localhost`,
		type: 'bearer' as const,
		token: tokenAt(index),
	}));
	const scrubber = new Secrets(entries, { variables: {} }).scrubber!;
	return async () => {
		if (!scrubber.scrub(text).endsWith(REDACTED)) throw new Error('a secret was left');
	};
}

export async function* scrubbing(pages: readonly string[]): AsyncGenerator<Finding> {
	const links = Array.from({ length: 10_000 }, (_, index) => ({
		next: `/list?after=${encodeURIComponent(`"${tokenAt(-1 - index)}"`)}&q=a+b`,
		text: 'one\n"two"',
	}));
	for (const [kind, body] of Object.entries({ prose: prose(2e6), HTML: pages.join(''), JSON: JSON.stringify(links) })) {
		// Through bytes, as a response comes.
		const text = Buffer.from(body + tokenAt(0)).toString();
		const times = await compare(
			{ hundred: scrubbingWith(100, text), one: scrubbingWith(1, text) },
			{ rounds: 15, warmUpRounds: 3, calls: 1 }
		);
		yield {
			work: `Scrubbing ${kind}, 100 credentials beside one`,
			measured: `${duration(times.hundred)} and ${duration(times.one)}`,
			figure: times.hundred / times.one,
			unit: '×',
			target: atMost(2),
		};
	}
}
