import type { ContentKind } from '../reading/contentKind.ts';

const SLOTS = 8;
/** After this, a download stops counting until it is complete, so that slow servers cannot keep others out. */
const DOWNLOAD_MS = 500;

interface Queue {
	holders: Set<Slot>;
	waiting: Set<() => void>;
}

/** One for each kind, so that slow PDFs delay no page. For the whole process, as its memory is. */
const queues = new Map<ContentKind, Queue>();

/**
 * One call's slot among the large bodies that are being downloaded or converted. Downloads outrun conversion, so
 * without a limit every waiting call would hold its whole body. The others leave theirs with the server meanwhile.
 */
export class Slot {
	#queue: Queue | undefined;
	#timer: NodeJS.Timeout | undefined;

	/** Resolves when there is room. After an abort it never does. */
	take(kind: ContentKind, signal: AbortSignal): Promise<void> {
		const queue = (this.#queue = queues.get(kind) ?? { holders: new Set(), waiting: new Set() });
		queues.set(kind, queue);
		return new Promise((resolve) => {
			const enter = (): void => {
				queue.waiting.delete(enter);
				queue.holders.add(this);
				this.#timer = setTimeout(() => this.leave(), DOWNLOAD_MS);
				resolve();
			};
			if (queue.holders.size < SLOTS) return enter();
			queue.waiting.add(enter);
			signal.addEventListener('abort', () => queue.waiting.delete(enter));
		});
	}

	/** The body is in memory, and counts until `leave`. */
	keep(): void {
		clearTimeout(this.#timer);
		this.#queue?.holders.add(this);
	}

	leave(): void {
		if (!this.#queue) return;
		clearTimeout(this.#timer);
		const { holders, waiting } = this.#queue;
		holders.delete(this);
		for (const enter of waiting) {
			if (holders.size >= SLOTS) break;
			enter();
		}
	}
}
