/** A name without case or punctuation, so that `http_fetch` and `httpFetch` compare equal. */
export function looseName(name: string): string {
	return name.toLowerCase().replace(/[^a-z0-9]/g, '');
}

function editDistance(from: string, to: string): number {
	let row = Array.from({ length: to.length + 1 }, (_, column) => column);
	for (let index = 0; index < from.length; index++) {
		const next = [index + 1];
		for (let column = 0; column < to.length; column++) {
			const replace = row[column]! + (from[index] === to[column] ? 0 : 1);
			next.push(Math.min(replace, row[column + 1]! + 1, next[column]! + 1));
		}
		row = next;
	}
	return row[to.length]!;
}

const MAX_EDITS = 2;

/** The known name that a mistyped one most likely stands for. */
export function closestName(name: string, known: readonly string[]): string | undefined {
	const typed = looseName(name.slice(0, 100));
	const scored = known.map((candidate) => {
		const loose = looseName(candidate);
		const edits = editDistance(typed, loose);
		// An ending too many, as in `allowList`, ranks behind any plain typo, and the longest start wins.
		return { candidate, score: edits > MAX_EDITS && typed.startsWith(loose) ? MAX_EDITS + edits / 1000 : edits };
	});
	return scored.filter(({ score }) => score < MAX_EDITS + 1).sort((a, b) => a.score - b.score)[0]?.candidate;
}

/** Ends an error about an unknown name. */
export function spellingAdvice(name: string, known: readonly string[]): string {
	const closest = closestName(name, known);
	return closest ? `did you mean ${closest}?` : `the known ones are ${known.join(', ')}`;
}
