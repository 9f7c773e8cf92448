import type { ContentKind } from '../../reading/contentKind.ts';

const PLACES = 8;
/** After this, a download stops counting until it is complete, so that slow servers cannot keep others out. */
const DOWNLOAD_MS = 500;

interface Line {
	holders: Set<Place>;
	waiting: Set<() => void>;
}

/** One for each kind, so that slow PDFs delay no page. For the whole process, as its memory is. */
const lines = new Map<ContentKind, Line>();

/**
 * One call's place among the large bodies that are being downloaded or converted. Downloads outrun conversion, so
 * without a limit every waiting call would hold its whole body. The others leave theirs with the server meanwhile.
 */
export class Place {
	#line: Line | undefined;
	#timer: NodeJS.Timeout | undefined;

	/** Resolves when there is room. After an abort it never does. */
	take(kind: ContentKind, signal: AbortSignal): Promise<void> {
		const line = (this.#line = lines.get(kind) ?? { holders: new Set(), waiting: new Set() });
		lines.set(kind, line);
		return new Promise((resolve) => {
			const enter = (): void => {
				line.waiting.delete(enter);
				line.holders.add(this);
				this.#timer = setTimeout(() => this.leave(), DOWNLOAD_MS);
				resolve();
			};
			if (line.holders.size < PLACES) return enter();
			line.waiting.add(enter);
			signal.addEventListener('abort', () => line.waiting.delete(enter));
		});
	}

	/** The body is in memory, and counts until `leave`. */
	keep(): void {
		clearTimeout(this.#timer);
		this.#line?.holders.add(this);
	}

	leave(): void {
		if (!this.#line) return;
		clearTimeout(this.#timer);
		const { holders, waiting } = this.#line;
		holders.delete(this);
		for (const enter of waiting) {
			if (holders.size >= PLACES) break;
			enter();
		}
	}
}
